package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/text/plain"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxExampleChars keeps an example to about one line.
const maxExampleChars = 160

// ScanReport is what the firewall would have stopped. Its text is masked and safe to print.
type ScanReport struct {
	Files  int `json:"files"`
	Calls  int `json:"calls"`
	Denied int `json:"denied"`
	Asked  int `json:"asked"`
	// Rules has denials first, then the most frequent.
	Rules []*ScannedRule `json:"rules"`
	calls.Faults

	none error
}

// ScannedRule is the calls that one rule decided.
type ScannedRule struct {
	Rule     string      `json:"rule"`
	Verdict  sdk.Verdict `json:"verdict"`
	Calls    int         `json:"calls"`
	Examples []Example   `json:"examples"`
}

// Err fails a scan that understood no call, which must not be taken for a clean one.
func (r *ScanReport) Err() error {
	if r.Calls > 0 {
		return nil
	}
	return r.none
}

func (r *ScanReport) add(call sdk.Call, finding sdk.Finding, effects *sdk.Effects, where string, examples int) {
	r.Calls++
	switch finding.Verdict {
	case sdk.Pass:
		return
	case sdk.Ask:
		r.Asked++
	default:
		r.Denied++
	}
	id := plain.Line(finding.Rule)
	i := slices.IndexFunc(r.Rules, func(rule *ScannedRule) bool { return rule.Rule == id && rule.Verdict == finding.Verdict })
	if i < 0 {
		i, r.Rules = len(r.Rules), append(r.Rules, &ScannedRule{Rule: id, Verdict: finding.Verdict})
	}
	rule := r.Rules[i]
	rule.Calls++
	if len(rule.Examples) < examples {
		// It is masked before it is cut, as half of a token would no longer be recognised.
		summary := plain.Line(plain.Shorten(redact.ForEffects(effects).Text(call.Tool+": "+subject(call, finding)), maxExampleChars))
		if !slices.ContainsFunc(rule.Examples, func(e Example) bool { return e.Call == summary }) {
			rule.Examples = append(rule.Examples, Example{Call: summary, Where: plain.Line(where)})
		}
	}
}

// subject says what a call was about, without the contents of any file that a tool wrote.
func subject(call sdk.Call, finding sdk.Finding) string {
	if command, _ := call.Input["command"].(string); command != "" && call.Tool != "apply_patch" {
		head, body, _ := strings.Cut(command, "\n")
		if body != "" && strings.Contains(head, "<<") {
			return head + " ..."
		}
		return command
	}
	return cmp.Or(finding.Path, finding.Reason)
}

func (r *ScanReport) sort() {
	slices.SortFunc(r.Rules, func(a, b *ScannedRule) int {
		return cmp.Or(cmp.Compare(b.Verdict, a.Verdict), cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Rule, b.Rule))
	})
}

// String lays the report out for a terminal.
func (r *ScanReport) String() string {
	var lines []string
	for _, rule := range r.Rules {
		lines = append(lines, fmt.Sprintf("%-4s  %s  %s", rule.Verdict, rule.Rule, english.Plural(rule.Calls, "call", "")))
		for _, example := range rule.Examples {
			lines = append(lines, "      "+example.Call, "        at "+example.Where)
		}
		lines = append(lines, "")
	}
	lines = append(lines, fmt.Sprintf("%s in %s: %d would be denied, %d would ask, %d would pass.",
		english.Plural(r.Calls, "call", ""), english.Plural(r.Files, "transcript", ""), r.Denied, r.Asked, r.Calls-r.Denied-r.Asked))
	if r.Skipped > 0 {
		lines = append(lines, "Skipped "+english.Plural(r.Skipped, "unreadable line", "")+":")
		for _, skip := range r.Skips {
			lines = append(lines, "  "+skip)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
