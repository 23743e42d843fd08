package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy"
	"github.com/elfhost/elfhost/internal/policy/judge"
	"github.com/elfhost/elfhost/internal/policy/project"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "Judge a command, a path or a file of calls, with the firewall alone", ArgsUsage: "['COMMAND']",
		Description: "Nothing is run or recorded. One call exits 0 for pass or advise, 2 for deny, 3 for ask and 1 for an error.\n" +
			"--file and --jsonl exit 0 if every line could be read; a line that cannot gets a deny.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "read", Usage: "judge reading `PATH`", TakesFile: true},
			&cli.StringFlag{Name: "write", Usage: "judge writing `PATH`", TakesFile: true},
			&cli.StringFlag{Name: "file", Usage: "judge the calls in `FILE`, one JSON object a line (- for standard input)", TakesFile: true},
			&cli.BoolFlag{Name: "jsonl", Usage: "answer the calls on standard input, line for line, in JSON"},
			jsonFlag("print each answer as a line of JSON"),
			&cli.BoolFlag{Name: "explain", Usage: "show the effects, each plugin's answer and the config that would allow the call"},
			&cli.StringFlag{Name: "workspace", Usage: "the project's `FOLDER`", DefaultText: "the current folder"},
		},
		Before: oneSubject,
		Action: withRules(check),
	}
}

func oneSubject(c *cli.Context) error {
	subjects := c.NArg()
	for _, given := range []bool{c.IsSet("read"), c.IsSet("write"), c.IsSet("file") || c.Bool("jsonl")} {
		if given {
			subjects++
		}
	}
	if subjects != 1 {
		return misuse(c, "give one command in quotes, or one of --read, --write, --file and --jsonl")
	}
	return nil
}

func check(c *cli.Context, rules *policy.Generation) error {
	workspace, err := filepath.Abs(c.String("workspace"))
	if err != nil {
		return err
	}
	if c.IsSet("file") || c.Bool("jsonl") {
		return checkLines(c, rules, workspace)
	}
	call := sdk.Call{Tool: "Bash", Input: map[string]any{"command": c.Args().First()}, Workspace: workspace}
	for flag, tool := range map[string]string{"read": "Read", "write": "Write"} {
		if c.IsSet(flag) {
			call.Tool, call.Input = tool, map[string]any{"file_path": c.String(flag)}
		}
	}
	judgement, p := rules.Judge(c.Context, call), newPrinter(c)
	if err := cmp.Or(printJudgement(c, p, judgement), p.flush(), project.Errors(judgement.Projects)); err != nil {
		return err
	}
	return map[sdk.Verdict]error{sdk.Deny: exitCode(2), sdk.Ask: exitCode(3)}[judgement.Verdict]
}

// answer is a judgement in JSON.
type answer struct {
	Verdict sdk.Verdict `json:"verdict"`
	Plugin  string      `json:"plugin,omitempty"`
	Rule    string      `json:"rule,omitempty"`
	Reason  string      `json:"reason,omitempty"`
	Hint    string      `json:"hint,omitempty"`
	// Advice is as in the daemon's answer. The verdict is then pass or ask, since callers run a call only on a pass.
	Advice string `json:"advice,omitempty"`
	// Observed lists what would have stopped the call, were the firewall not only observing.
	Observed    []audit.Finding    `json:"observed,omitempty"`
	Explanation *judge.Explanation `json:"explanation,omitempty"`
}

func printJudgement(c *cli.Context, p *printer, j judge.Judgement) error {
	f := j.Foremost()
	a := answer{Verdict: j.Verdict, Plugin: f.Plugin, Rule: f.Rule, Reason: f.Reason, Hint: f.Hint, Advice: j.Advice()}
	if j.Observed {
		a.Observed = slices.DeleteFunc(slices.Clone(j.Findings), func(f audit.Finding) bool { return !f.Verdict.Stops() })
	}
	if c.Bool("explain") {
		a.Explanation = new(j.Explain())
	}
	if c.Bool("json") || c.Bool("jsonl") {
		return p.json(a)
	}
	var rows [][]string
	for _, f := range slices.Compact(append([]audit.Finding{f}, j.Advising()...)) {
		if rows = append(rows, []string{string(f.Verdict), f.Rule, f.Reason}); f.Hint != "" {
			rows = append(rows, []string{"", "", f.Hint})
		}
	}
	for _, finding := range a.Observed {
		rows = append(rows, []string{"", finding.Rule, "observed only, would " + string(finding.Verdict) + ": " + finding.Reason})
	}
	p.table(rows...)
	if a.Explanation != nil {
		printExplanation(p, *a.Explanation)
	}
	return nil
}

func printExplanation(p *printer, e judge.Explanation) {
	p.text("\nEffects")
	for _, effect := range e.Words {
		p.line("  %s", effect)
	}
	if len(e.Words) == 0 {
		p.line("  none")
	}
	p.text("\nPlugins")
	var rows [][]string
	for _, said := range e.Answers {
		rows = append(rows, []string{"", said.Plugin, string(said.Verdict), said.Rule, said.Reason, said.Note})
	}
	for _, label := range e.Labels {
		rows = append(rows, []string{"", "", "label", "", label, ""})
	}
	p.table(rows...)
	if e.Config != "" {
		p.text("\nTo allow this call, run `elfhost allow last` after it is stopped, or add to config.toml:\n" + e.Config)
		if e.Note != "" {
			p.line("# %s", e.Note)
		}
	} else if e.Note != "" {
		p.text("\nNo exception can allow this call: " + e.Note + ".")
	}
}

// openInput opens a file, or standard input for "-" or no name.
func openInput(name string) (*os.File, error) {
	if name == "" || name == "-" {
		return os.Stdin, nil
	}
	return os.Open(name)
}
