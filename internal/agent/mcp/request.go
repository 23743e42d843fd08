package mcp

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// needsDecision covers tool calls, reads of resources, and any other request whose uri is a file,
// since extensions keep adding methods.
func (m *message) needsDecision() bool {
	if m.is(methodCall) || m.is(methodRead) || m.is(methodList) {
		return true
	}
	var params map[string]jsontext.Value
	if m.ID == nil || m.Method == "" || m.is(methodUnsubscribe) || json.Unmarshal(m.Params, &params) != nil {
		return false
	}
	for key, value := range params {
		var uri string
		if strings.EqualFold(key, "uri") && json.Unmarshal(value, &uri) == nil && uri != "" && len(uriPaths(uri)) > 0 {
			return true
		}
	}
	return false
}

// request is a message that needs a decision.
type request struct {
	*message
	call          sdk.Call
	progressToken jsontext.Value
	// task says that the client expects a task, and not the tool's result.
	task  bool
	ticks int // of progress, so far
	// advice is from the check that allowed it.
	advice string
}

func parseRequest(m *message, server string) (*request, error) {
	var params struct {
		Name      string                    `json:"name"`
		Arguments map[string]any            `json:"arguments"`
		URI       string                    `json:"uri"`
		Task      any                       `json:"task"`
		Meta      map[string]jsontext.Value `json:"_meta"`
	}
	if err := strictjson.Decode(m.Params, &params); err != nil {
		return nil, fmt.Errorf("params: %w", err)
	}
	r := &request{message: m, progressToken: params.Meta["progressToken"], task: params.Task != nil}
	prefix := "mcp__" + server + "__"
	switch {
	case m.is(methodCall) && params.Name != "":
		r.call = sdk.Call{Tool: prefix + params.Name, Input: params.Arguments}
	case !m.is(methodCall) && params.URI != "":
		op := sdk.Read
		if m.is(methodList) {
			op = sdk.List
		}
		r.call = sdk.Call{Tool: prefix + strings.ToLower(m.Method), Input: object{"uri": params.URI}}
		for _, path := range uriPaths(params.URI) {
			r.call.Touches = append(r.call.Touches, sdk.Touch{Op: op, Path: path})
		}
	default:
		return nil, errors.New("params must have a tool's name or a resource's uri")
	}
	if r.call.Input == nil {
		r.call.Input = object{}
	}
	return r, distinctInAnyCase(r.call.Input)
}

// distinctInAnyCase refuses "path" beside "Path": a server written in Go would take the last.
func distinctInAnyCase(arguments object) error {
	seen := make(map[string]bool, len(arguments))
	for key := range arguments {
		folded := strings.ToLower(strings.ToUpper(key))
		if seen[folded] {
			return fmt.Errorf("the argument %.80q is given twice, in different letter case", folded)
		}
		seen[folded] = true
	}
	return nil
}

// uriPaths returns the files that a server may take a URI for: some parse it, some only cut
// off the scheme, and some accept a bare path.
func uriPaths(uri string) []string {
	// URL parsers that follow the web's rules drop these characters, and read a backslash as a slash.
	tidy := strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(uri)
	tidy = strings.TrimFunc(tidy, func(r rune) bool { return r <= ' ' })
	scheme, rest, found := strings.Cut(tidy, ":")
	if !found || len(scheme) == 1 || strings.Contains(scheme, "/") {
		return []string{uri}
	}
	if !strings.EqualFold(scheme, "file") {
		return nil
	}
	cut := strings.TrimPrefix(rest, "//")
	paths := []string{cut}
	if decoded, err := url.PathUnescape(cut); err == nil {
		paths = append(paths, decoded)
	}
	if parsed, err := url.Parse(tidy); err == nil {
		paths = append(paths, parsed.Path)
	}
	for i, path := range paths {
		if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
			paths[i] = drive
		}
	}
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" })
}
