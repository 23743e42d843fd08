package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/elfhost/elfhost/internal/agent/agents"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

// pin works out the files with the agent's pins added or taken out.
func (s *Settings) pin(add bool) error {
	s.pinned = nil
	for _, pin := range s.Setup.Pins {
		changes := s.changes()
		at := slices.IndexFunc(changes, func(c change) bool { return c.file == pin.File })
		if at < 0 {
			saved, err := textfile.Read(pin.File, MaxSettingsBytes)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			at, changes = len(changes), append(changes, change{pin.File, saved, saved})
		}
		edit := pinJSON
		if filepath.Ext(pin.File) == ".toml" {
			edit = pinTOML
		}
		text, err := edit(changes[at].text, pin, add)
		if err != nil {
			return fmt.Errorf("%s was left as it is: %w; correct the file and try again", pin.File, err)
		}
		if !bytes.Equal(text, changes[at].text) && holdsNothing(text) {
			text = nil
		}
		changes[at].text, s.pinned = text, changes
	}
	return nil
}

// Unpinned reports whether a pin is missing from the files.
func (s *Settings) Unpinned() bool {
	trial := *s
	return trial.pin(true) != nil || trial.Diff() != s.Diff()
}

func pinJSON(text []byte, pin agents.Pin, add bool) ([]byte, error) {
	d, err := parseDocument(text, true)
	if err != nil {
		return nil, err
	}
	start, top := d.root.Pack(), d.root.Value.(*hujson.Object)
	value, err := d.render(pin.Value, 2)
	if err != nil {
		return nil, err
	}
	same := func(v hujson.Value) bool {
		literal, _ := v.Value.(hujson.Literal)
		return bytes.Equal(literal, value.(hujson.Literal))
	}
	var container hujson.ValueTrimmed
	var fits bool
	if pin.Key == "" {
		var list *hujson.Array
		if list, fits = member(d, top, pin.In, &hujson.Array{}, 0); fits {
			if at := slices.IndexFunc(list.Elements, same); at < 0 && add {
				list.Elements = append(list.Elements, hujson.Value{BeforeExtra: d.open(list, &list.AfterExtra, 1), Value: value})
			} else if at >= 0 && !add {
				removeElement(list, at)
			} else {
				return text, nil
			}
		}
		container = list
	} else {
		var object *hujson.Object
		if object, fits = member(d, top, pin.In, &hujson.Object{}, 0); fits {
			if at := indexOf(object, pin.Key); add {
				member(d, object, pin.Key, value, 1)
				object.Members[indexOf(object, pin.Key)].Value.Value = value
			} else if at >= 0 && same(object.Members[at].Value) {
				removeMember(object, at)
			} else {
				return text, nil
			}
		}
		container = object
	}
	if !fits {
		return nil, fmt.Errorf("%q holds the wrong kind of value", pin.In)
	} else if lastItem(container) == nil {
		removeMember(top, indexOf(top, pin.In))
	}
	if bytes.Equal(d.root.Pack(), start) {
		return text, nil
	}
	return d.root.Pack(), nil
}

// pinComment marks the line that pinTOML adds, which is the only one that it takes out.
const pinComment = " # added by elfhost install --system\n"

func pinTOML(text []byte, pin agents.Pin, add bool) ([]byte, error) {
	if !add {
		return regexp.MustCompile(`(?m)^.*`+pinComment).ReplaceAll(text, nil), nil
	}
	// The line goes under its table's heading, or else at the top with the table's name.
	line := fmt.Sprintf("%s = %v%s", pin.Key, pin.Value, pinComment)
	pinned := slices.Concat([]byte(pin.In+"."+line), text)
	if heading := regexp.MustCompile(`(?m)^\s*\[\s*` + pin.In + `\s*\].*\n`).FindIndex(text); heading != nil {
		pinned = slices.Concat(text[:heading[1]], []byte(line), text[heading[1]:])
	}
	for _, candidate := range [][]byte{text, pinned} {
		var tables map[string]any
		err := toml.Unmarshal(candidate, &tables)
		if table, _ := tables[pin.In].(map[string]any); err == nil && table[pin.Key] == pin.Value {
			return candidate, nil
		}
	}
	return nil, fmt.Errorf("it must be valid TOML with %s = %v under [%s], and that cannot be added to it", pin.Key, pin.Value, pin.In)
}
