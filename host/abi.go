package host

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/plugin/meter"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const exportDescribe = "describe"

// Bounds on what appears in file names, config keys, tables and audit records.
const (
	maxNameBytes    = 64
	maxVersionBytes = 64
	maxRuleBytes    = 128
)

// exportFor returns the export that does a kind of plugin's job, or "" for an unknown kind.
func exportFor(kind sdk.Kind) string {
	switch kind {
	case sdk.KindFirewall:
		return "check"
	case sdk.KindReplyParser:
		return "parse_reply"
	}
	return ""
}

func checkExport(module *meter.Module, name string) error {
	signature, ok := module.Exports[name]
	if !ok {
		return fmt.Errorf("missing export %q: the module has no function of that name", name)
	}
	if signature.Params != "" || (signature.Results != "" && signature.Results != i32) {
		return fmt.Errorf("the export %q must take no parameters, and return an i32 or nothing", name)
	}
	return nil
}

func decode(output []byte, target any) error {
	if len(output) == 0 {
		return errors.New("the output is empty")
	}
	if err := strictjson.Decode(output, target); err != nil {
		return errors.New(firstLine(err.Error()))
	}
	return nil
}

func decodeDescription(output []byte) (d sdk.Description, err error) {
	// The version comes first: another ABI may give the other keys other shapes.
	var versioned struct {
		ABI *int `json:"abi"`
	}
	if err := decode(output, &versioned); err != nil {
		return d, err
	}
	if versioned.ABI == nil {
		return d, fmt.Errorf(`it gives no ABI version: add "abi":%d`, sdk.ABI)
	}
	if *versioned.ABI != sdk.ABI {
		return d, fmt.Errorf("the plugin is for ABI version %d, and this elfhost runs ABI version %d", *versioned.ABI, sdk.ABI)
	}
	if err := decode(output, &d); err != nil {
		return d, err
	}
	return d, checkDescription(d)
}

func checkDescription(d sdk.Description) error {
	switch {
	case exportFor(d.Kind) == "":
		return fmt.Errorf("unknown kind %.80q: use %q or %q", d.Kind, sdk.KindFirewall, sdk.KindReplyParser)
	case !isName(d.Name):
		return fmt.Errorf("invalid name %.80q: a name is not a path; use up to %d letters, digits, '-', '_' and '.', "+
			"starting with a letter or digit", d.Name, maxNameBytes)
	case !isVersion(d.Version):
		return fmt.Errorf(`invalid version %.80q: use a semantic version such as "1.0.0"`, d.Version)
	}
	for _, rule := range d.Rules {
		if err := checkRuleID(rule.ID); err != nil {
			return fmt.Errorf("among its rules: %w", err)
		}
	}
	return nil
}

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + digits

const digits = "0123456789"

// madeOf reports whether text is one or more of the characters.
func madeOf(text, characters string) bool { return text != "" && strings.Trim(text, characters) == "" }

func isName(name string) bool {
	return len(name) <= maxNameBytes && madeOf(name, alphanumerics+"-_.") &&
		madeOf(name[:1], alphanumerics) && !strings.Contains(name, "..")
}

// isVersion accepts one to three numbers, with an optional "v" and a pre-release or build suffix.
func isVersion(version string) bool {
	numbers := strings.TrimPrefix(version, "v")
	if at := strings.IndexAny(numbers, "-+"); at >= 0 {
		if !madeOf(numbers[at+1:], alphanumerics+"-+.") {
			return false
		}
		numbers = numbers[:at]
	}
	parts := strings.Split(numbers, ".")
	return len(version) <= maxVersionBytes && len(parts) <= 3 &&
		!slices.ContainsFunc(parts, func(part string) bool { return !madeOf(part, digits) })
}

func decodeAnswer(output []byte) (answer sdk.Answer, err error) {
	if string(output) == `{"findings":[]}` { // nearly every answer
		return answer, nil
	}
	if err = decode(output, &answer); err == nil {
		err = cmp.Or(checkFindings(answer.Findings), checkLabels(answer.Labels))
	}
	if err != nil {
		return sdk.Answer{}, err
	}
	return answer, nil
}

func checkFindings(findings []sdk.Finding) error {
	if findings == nil {
		return errors.New(`"findings" is missing or null: to pass a call, answer {"findings":[]}`)
	}
	for _, finding := range findings {
		if err := checkRuleID(finding.Rule); err != nil {
			return err
		}
		if v := finding.Verdict; v != sdk.Advise && v != sdk.Ask && v != sdk.Deny {
			return fmt.Errorf("rule %s has the verdict %.80q: use %q, %q or %q", finding.Rule, v, sdk.Advise, sdk.Ask, sdk.Deny)
		}
	}
	return nil
}

func checkLabels(labels []string) error {
	if len(labels) > sdk.MaxLabels {
		return fmt.Errorf("it leaves %d labels, and the limit is %d a session", len(labels), sdk.MaxLabels)
	}
	for _, label := range labels {
		if label == "" || len(label) > sdk.MaxLabelBytes {
			return fmt.Errorf("the label %.40q has %d bytes: use 1 to %d", label, len(label), sdk.MaxLabelBytes)
		}
	}
	return nil
}

func checkRuleID(id string) error {
	if strings.TrimSpace(id) == "" {
		return errors.New("a rule ID is missing or empty")
	}
	if len(id) > maxRuleBytes || plain.Line(id) != id {
		return fmt.Errorf("invalid rule ID %.80q: use up to %d bytes of printable text", id, maxRuleBytes)
	}
	return nil
}

func encodeMessage(text string) ([]byte, error) {
	return json.Marshal(map[string]string{"text": text}, jsontext.AllowInvalidUTF8(true))
}

func decodeReply(output []byte) (sdk.Reply, error) {
	var answer struct {
		Reply sdk.Reply `json:"reply"`
	}
	if err := decode(output, &answer); err != nil {
		return "", err
	}
	replies := []sdk.Reply{sdk.ReplyAllow, sdk.ReplyDeny, sdk.ReplyAlways, sdk.ReplyNone}
	if !slices.Contains(replies, answer.Reply) {
		return "", fmt.Errorf("the reply %.80q is not one of %q", answer.Reply, replies)
	}
	return answer.Reply, nil
}
