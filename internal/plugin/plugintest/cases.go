// Package plugintest reads a plugin's cases and runs them through the real analyser and sandbox.
package plugintest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/internal/text/textfile"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Section is the custom section in which a module carries its cases, as JSON Lines.
const Section = "elfhost.cases"

// Bounds on a plugin's cases, which installing it runs.
const (
	MaxCases     = 10_000
	MaxCaseBytes = 64 << 10
	// MaxPathBytes bounds the name of a file or link that a case lays out.
	MaxPathBytes = 512
)

// Case is a call or a chat message, and what the plugin alone should make of it.
type Case struct {
	// Line is where the case stands in its file.
	Line int    `json:"-"`
	ID   string `json:"id,omitzero"`

	Tool  string         `json:"tool,omitzero"`
	Input map[string]any `json:"input,omitzero"`
	// Cwd defaults to the workspace.
	Cwd string `json:"cwd,omitzero"`
	// Files and Symlinks are all that is on the disk. A final slash makes a folder.
	Files    []string          `json:"files,omitzero"`
	Symlinks map[string]string `json:"symlinks,omitzero"`

	// Text is the message, in a reply parser's case.
	Text *string `json:"text,omitzero"`

	// Settings are the plugin's settings for this case; it has no others.
	Settings map[string]any `json:"settings,omitzero"`

	// Want is a verdict, or for a message a reply.
	Want string `json:"want"`
	// Rule, if set, must be among the findings.
	Rule string `json:"rule,omitzero"`
}

// ReadFile reads a file of cases.
func ReadFile(name string) ([]Case, error) {
	text, err := textfile.Read(name, host.MaxModuleBytes)
	if err != nil {
		return nil, err
	}
	cases, err := Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return cases, nil
}

// Parse reads cases from JSON Lines. An error names the line.
func Parse(r io.Reader) ([]Case, error) {
	var cases []Case
	for line, err := range textfile.Lines(r, MaxCaseBytes) {
		c := Case{Line: line.Number}
		if err == nil {
			if err = strictjson.Decode(line.Text, &c); err != nil {
				err = fmt.Errorf("%w; each line must be one case, as a JSON object", err)
			}
		}
		if err == nil {
			err = c.validate()
		}
		if err == nil && c.Tool != "" {
			err = calls.CheckInput(line.Text, c.Input)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		if len(cases) == MaxCases {
			return nil, fmt.Errorf("more than %d cases", MaxCases)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func (c Case) validate() error {
	wants := []string{string(sdk.Pass), string(sdk.Advise), string(sdk.Ask), string(sdk.Deny)}
	if c.Text != nil {
		wants = []string{string(sdk.ReplyAllow), string(sdk.ReplyDeny), string(sdk.ReplyAlways), string(sdk.ReplyNone)}
	}
	switch {
	case (c.Tool == "") == (c.Text == nil):
		return errors.New(`a case needs either "tool" and "input", or "text"`)
	case !slices.Contains(wants, c.Want):
		return fmt.Errorf(`"want" must be one of %s`, strings.Join(wants, ", "))
	case c.Rule != "" && (c.Text != nil || c.Want == string(sdk.Pass)):
		return errors.New(`"rule" only goes with a call that is to be denied, asked about or advised on`)
	case slices.ContainsFunc(slices.AppendSeq(slices.Clip(c.Files), maps.Keys(c.Symlinks)), func(name string) bool { return len(name) > MaxPathBytes }):
		return fmt.Errorf(`a path in "files" or "symlinks" is longer than %d bytes`, MaxPathBytes)
	}
	return nil
}

// fixture returns the case's disk.
func (c Case) fixture() *disk.Fixture {
	files, links := []string{Workspace + "/", Temp + "/"}, map[string]string{}
	for _, name := range c.Files {
		files = append(files, absolute(name))
	}
	for name, target := range c.Symlinks {
		if strings.HasPrefix(target, "~") { // any other relative target starts from the link's folder
			target = absolute(target)
		}
		links[absolute(name)] = target
	}
	return disk.NewFixture(files, links)
}

// absolute places a path that a case names.
func absolute(name string) string {
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return Home + name[1:]
	case disk.IsAbs(name):
		return name
	}
	return Workspace + "/" + name
}

// Cases returns the cases that a module carries, if any.
func Cases(wasm []byte) ([]Case, error) {
	sections, err := wasmfile.Sections(wasm)
	if err != nil {
		return nil, err
	}
	var carried []byte
	for _, s := range sections {
		if s.ID == wasmfile.Custom && s.Name == Section {
			carried = append(append(carried, s.Payload...), '\n')
		}
	}
	cases, err := Parse(bytes.NewReader(carried))
	if err != nil {
		return nil, fmt.Errorf("the module's cases: %w", err)
	}
	return cases, nil
}

// Embed returns a copy of a freshly compiled module that carries cases.
func Embed(wasm []byte, cases []Case) ([]byte, error) {
	var payload []byte
	for _, c := range cases {
		line, err := json.Marshal(c, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		payload = append(append(payload, line...), '\n')
	}
	return wasmfile.AppendCustom(wasm, Section, payload), nil
}
