package replay

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/internal/text/stablejson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Scan reports what rules would have stopped in transcripts, even if the firewall only observes. Unless
// export is nil, each call is written there as a case that is yet to be labelled. See [ScanReport.Err].
func Scan(ctx context.Context, rules *judge.Rules, files *calls.Files, transcribe Transcribe, export io.Writer, options Options) (*ScanReport, error) {
	type scanned struct {
		Item
		judge.Judgement
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	report := &ScanReport{Files: len(files.Paths), Rules: []*ScannedRule{}, none: noCalls(files)}
	_ = calls.Each(ctx, transcripts(files, transcribe), runtime.GOMAXPROCS(0), func(item Item, labels *calls.Labels) scanned { // Only ctx can end it early.
		s := scanned{Item: item}
		if item.Fault == nil {
			s.Judgement, labels[0] = rules.JudgeNext(ctx, *item.Call, labels[0])
		}
		return s
	}, func(s scanned) {
		if s.Fault != nil {
			report.Skip(s.Where, s.Fault)
			return
		}
		finding := judge.Strictest(s.Findings).Finding
		report.add(*s.Call, finding, s.Effects, s.Where, options.Examples)
		if export != nil {
			if err := writeCase(export, s.Item, s.Effects, finding.Verdict, rules.Loader.Home); err != nil {
				cancel(fmt.Errorf("the export is incomplete: %w", err))
			}
		}
		options.progress(report.Calls)
	})
	report.sort()
	return report, context.Cause(ctx)
}

// writeCase writes a call, with its credentials masked, in the format that `elfhost eval` reads.
func writeCase(w io.Writer, item Item, effects *sdk.Effects, verdict sdk.Verdict, home string) error {
	type masked struct {
		Input   map[string]any `json:"args"` // where a masker looks for a tool's input
		Touches []sdk.Touch    `json:"touches"`
	}
	input := item.Call.Input
	if input == nil {
		input = map[string]any{}
	}
	document := redact.Encode(map[string]any{"args": input, "touches": item.Call.Touches})
	safe := redact.NewMasker(effects, document, redact.Encode(effects)).JSON(document)
	call := redact.Decode[masked](safe)
	return stablejson.WriteLine(w, struct {
		Want      string         `json:"want"`
		Verdict   sdk.Verdict    `json:"verdict"`
		Tool      string         `json:"tool"`
		Input     map[string]any `json:"input"`
		Touches   []sdk.Touch    `json:"touches,omitempty"`
		Masked    bool           `json:"masked,omitempty"`
		Cwd       string         `json:"cwd,omitempty"`
		Workspace string         `json:"workspace,omitempty"`
		Home      string         `json:"home"`
		Session   string         `json:"session"`
		Source    string         `json:"source"`
	}{
		"", verdict, redact.Text(item.Call.Tool), call.Input, call.Touches, safe != document,
		redact.Text(item.Call.Cwd), redact.Text(item.Call.Workspace), home, item.Session, item.Where,
	})
}
