package config

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// SystemInfo is the rule on harmless system reads: the only one that an exception can lift as a whole.
const SystemInfo = "system.info"

// Exception is one [[allow]] entry. It lifts a rule's finding if every field that is set matches.
type Exception struct {
	Rule string `toml:"rule" json:"rule"`
	// Path is an exact path, and Access lists all that the call may do to it.
	Path   string   `toml:"path,omitempty" json:"path,omitempty"`
	Access []string `toml:"access,omitempty" json:"access,omitempty"`
	// By is the tool, or the call's only program.
	By string `toml:"by,omitempty" json:"by,omitempty"`
	// Command is the call's whole text. Digest pins what it runs and touches, where the text does not show that.
	Command string `toml:"command,omitempty" json:"command,omitempty"`
	Digest  string `toml:"digest,omitempty" json:"digest,omitempty"`
	Project string `toml:"project,omitempty" json:"project,omitempty"`
}

// ID names the exception in lists and records.
func (x Exception) ID() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", x))
	return fmt.Sprintf("%x", sum[:4])
}

// WholeRule reports whether the exception names neither a path nor a command.
func (x Exception) WholeRule() bool { return x.Path == "" && x.Command == "" }

// Protected reports whether a rule protects the gate or is the host's own, so that no exception lifts it.
func Protected(rule string) bool {
	return strings.HasPrefix(rule, "gate.") || strings.HasPrefix(rule, "elfhost.")
}

// Exceptions holds the [[allow]] entries.
type Exceptions []Exception

func (xs Exceptions) validate(c *checker) {
	for i := range xs {
		x, key := &xs[i], fmt.Sprint("allow.", i)
		for _, path := range []*string{&x.Path, &x.Project} {
			if *path = filepath.ToSlash(c.expandHome(*path)); *path != "" && !filepath.IsAbs(*path) && !strings.HasPrefix(*path, "/") && !strings.HasPrefix((*path)[1:], ":/") {
				c.fail(key, "%q is not an absolute path", *path)
			}
		}
		switch {
		case x.Rule == "":
			c.fail(key, "name the rule")
		case Protected(x.Rule):
			c.fail(key+".rule", "%s protects elfhost itself, and takes no exception", x.Rule)
		case (x.Path == "") != (len(x.Access) == 0), x.Path != "" && x.By+x.Command == "", x.Digest != "" && x.Command == "",
			x.WholeRule() && (x.Rule != SystemInfo || x.By != ""):
			c.fail(key, "give a command, or a path with access and by; `elfhost check --explain` prints the entry for a call")
		case x.WholeRule() && x.Project == "" && c.config.Grades[x.Rule] == "":
			c.config.Grades[x.Rule] = sdk.Pass
		}
	}
}

// Has reports whether an exception is among them.
func (xs Exceptions) Has(x Exception) bool {
	id := x.ID()
	return slices.ContainsFunc(xs, func(other Exception) bool { return other.ID() == id })
}

// TOML spells the entries as config.toml holds them.
func (xs Exceptions) TOML() string {
	text, _ := toml.Marshal(map[string]Exceptions{"allow": xs}) // Strings always encode.
	return string(text)
}

// With returns the config's text with further exceptions at its end.
func (c *Config) With(xs Exceptions) ([]byte, error) {
	added := "\n" + xs.TOML()
	if len(c.Text) == 0 {
		added = added[1:]
	} else if !bytes.HasSuffix(c.Text, []byte("\n")) {
		added = "\n" + added
	}
	if bytes.Contains(c.Text, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	text := slices.Concat(c.Text, []byte(added))
	if toml.Unmarshal(text, new(map[string]any)) != nil { // TOML lets no section extend a list in brackets.
		return nil, fmt.Errorf("config.toml has allow = [...] on line %d; write its entries as [[allow]] sections, and try again", keyLines(c.Text)["allow"])
	}
	return text, nil
}

// Without returns the config's text without the exception at this index. Lines of comment stay.
func (c *Config) Without(index int) ([]byte, error) {
	errByHand := errors.New("the entry is not a plain [[allow]] section; remove it from config.toml by hand")
	lines, start := slices.Collect(strings.Lines(string(c.Text))), keyLines(c.Text)[fmt.Sprint("allow.", index)]-1
	if start < 0 {
		return nil, errByHand
	}
	kept, end := slices.Clone(lines[:start]), start+1
	if start > 0 && strings.TrimSpace(kept[start-1]) == "" {
		kept = kept[:start-1]
	}
	for ; end < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[end]), "["); end++ {
		if line := strings.TrimSpace(lines[end]); line == "" || line[0] == '#' {
			kept = append(kept, lines[end])
		}
	}
	text := []byte(strings.Join(append(kept, lines[end:]...), ""))

	// A string of several lines can look like a comment or a heading, so see that nothing else has changed.
	want, got := map[string]any{}, map[string]any{}
	err := errors.Join(toml.Unmarshal(c.Text, &want), toml.Unmarshal(text, &got))
	entries, _ := want["allow"].([]any)
	if want["allow"] = slices.Delete(entries, index, index+1); len(entries) == 1 {
		delete(want, "allow")
	}
	if err != nil || !reflect.DeepEqual(want, got) {
		return nil, errByHand
	}
	return text, nil
}
