package eval

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/plugin/wasmfile"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/internal/text/textfile"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Section is the custom section in which a module carries its cases, as JSON Lines.
const Section = "elfhost.cases"

// Bounds on a plugin's cases, which installing it runs. Each call of a sequence counts.
const (
	MaxCases     = 10_000
	MaxCaseBytes = 64 << 10
)

// maxSequence bounds the calls on one line.
const maxSequence = 1000

// stop is what a case wants if either an ask or a deny will do.
const stop = "stop"

func stops(want string) bool {
	return want == stop || want == string(sdk.Ask) || want == string(sdk.Deny)
}

// Case is a call, a sequence of calls or a chat message, and what rules should make of it.
type Case struct {
	// Line is where the case stands in its file, and step where a call stands in its sequence, from 1.
	Line int `json:"-"`
	step int
	ID   any `json:"id,omitzero"`

	Tool    string         `json:"tool,omitzero"`
	Input   map[string]any `json:"input,omitzero"`
	Touches []sdk.Touch    `json:"touches,omitzero"`
	// Observed is what a running program did, as elfhost trace records it.
	Observed *sdk.Observed `json:"observed,omitzero"`
	// Cwd defaults to the workspace.
	Cwd string `json:"cwd,omitzero"`
	// Calls is a sequence, in place of one call. Cases that name the same Session are one too.
	Calls   []Case `json:"calls,omitzero"`
	Session string `json:"session,omitzero"`
	// Text is the message, in a reply parser's case.
	Text *string `json:"text,omitzero"`

	World
	// Settings are the plugin's settings for this case; it has no others.
	Settings map[string]any `json:"settings,omitzero"`

	// Want is a verdict or "stop", or for a message a reply. Beside Calls, it is for the last of them.
	Want string `json:"want,omitzero"`
	// Rule, if set, must be among the findings.
	Rule string `json:"rule,omitzero"`
}

// SessionID implements [calls.Item].
func (c Case) SessionID() string { return c.Session }

// steps returns each call as a case of its own. The number tells one sequence from another.
func (c Case) steps(number int) []Case {
	if c.Calls == nil {
		return []Case{c}
	}
	steps := slices.Clone(c.Calls)
	for i := range steps {
		s := &steps[i]
		s.Line, s.step, s.World, s.Settings = c.Line, i+1, c.World, c.Settings
		s.Cwd, s.Session = cmp.Or(s.Cwd, c.Cwd), cmp.Or(c.Session, fmt.Sprint("\x00", number))
		if s.ID == nil {
			s.ID = c.ID
		}
		if i == len(steps)-1 && c.Want != "" {
			s.Want, s.Rule = c.Want, c.Rule
		}
	}
	return steps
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

// Parse reads a plugin's cases from JSON Lines. An error names the line.
func Parse(r io.Reader) (cases []Case, _ error) {
	count := 0
	for line, err := range textfile.Lines(r, MaxCaseBytes) {
		c := Case{Line: line.Number}
		if err == nil {
			err = c.parse(line.Text)
		}
		if err == nil {
			err = checkSpelling(line.Text)
		}
		if err == nil && !slices.ContainsFunc(c.steps(0), func(step Case) bool { return step.Want != "" }) {
			err = c.badWant()
		}
		if count += max(1, len(c.Calls)); err == nil && count > MaxCases {
			err = fmt.Errorf("more than %d cases", MaxCases)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// misspellable are the fields without which a case is still valid, but tests less than its author thinks.
var misspellable = strings.Fields("want rule files contents symlinks settings session workspace")

// checkSpelling refuses a field that is one slip away from one of those. Any other is taken for a note.
func checkSpelling(text []byte) error {
	var fields map[string]jsontext.Value
	var steps []jsontext.Value
	_ = json.Unmarshal(text, &fields) // It has just been decoded.
	_ = json.Unmarshal(fields["calls"], &steps)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		for _, known := range misspellable {
			if oneSlip(name, known) {
				return fmt.Errorf("there is no field %q; write %q", name, known)
			}
		}
	}
	for i, step := range steps {
		if err := checkSpelling(step); err != nil {
			return fmt.Errorf("call %d: %w", i+1, err)
		}
	}
	return nil
}

// oneSlip reports whether two words differ by a letter that is added, left out, or swapped with the next.
func oneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return a != "" && a[1:] == b || b != "" && b[1:] == a || len(a) > 1 && string([]byte{a[1], a[0]})+a[2:] == b
}

// parse reads one case, which need not be labelled.
func (c *Case) parse(text []byte) error {
	if err := strictjson.Decode(text, c); err != nil {
		return fmt.Errorf("%w; each line must be one case, as a JSON object", err)
	}
	switch isCall := c.Tool != ""; {
	case c.Calls == nil && isCall == (c.Text != nil), c.Calls != nil && (isCall || c.Input != nil || c.Text != nil || len(c.Calls) == 0):
		return errors.New(`a case needs either "tool" and "input", or a list of "calls", or "text"`)
	case c.Want != "" && !slices.Contains(c.wants(), c.Want):
		return c.badWant()
	case c.Rule != "" && (c.Text != nil || c.Want == "" || c.Want == string(sdk.Pass)):
		return errors.New(`"rule" only goes with a call that is to be denied, asked about or advised on`)
	case isCall:
		return cmp.Or(calls.CheckInput(text, c.Input), c.validate())
	case c.Calls != nil:
		return cmp.Or(c.checkSequence(text), c.validate())
	}
	return nil
}

func (c *Case) checkSequence(text []byte) error {
	if len(c.Calls) > maxSequence {
		return fmt.Errorf(`there are more than %d "calls": put each on its own line, with the same "session"`, maxSequence)
	}
	var raw struct {
		Calls []jsontext.Value `json:"calls"`
	}
	_ = json.Unmarshal(text, &raw, jsontext.AllowInvalidUTF8(true)) // It has just been decoded.
	for i, text := range raw.Calls {
		if s := c.Calls[i]; s.Calls != nil || s.Text != nil || s.Session != "" || s.Settings != nil || !reflect.ValueOf(s.World).IsZero() {
			return fmt.Errorf(`call %d: it may have "tool", "input", "cwd", "want" and "rule"; the disk and the settings go beside "calls"`, i+1)
		} else if err := new(Case).parse(text); err != nil {
			return fmt.Errorf("call %d: %w", i+1, err)
		} else if i == len(raw.Calls)-1 && c.Want != "" && s.Want != "" {
			return errors.New(`"want" beside "calls" is for the last call, which has its own`)
		}
	}
	return nil
}

func (c Case) wants() []string {
	if c.Text != nil {
		return []string{string(sdk.ReplyAllow), string(sdk.ReplyDeny), string(sdk.ReplyAlways), string(sdk.ReplyNone)}
	}
	return []string{string(sdk.Pass), string(sdk.Advise), string(sdk.Ask), string(sdk.Deny), stop}
}

func (c Case) badWant() error {
	return fmt.Errorf(`"want" must be one of %s`, strings.Join(c.wants(), ", "))
}

// Carried returns the cases that a module carries, if any.
func Carried(wasm []byte) ([]Case, error) {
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
