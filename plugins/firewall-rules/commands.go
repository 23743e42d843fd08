package main

import (
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// commandRules holds the table of each subject. A rule may have several rows.
var commandRules = slices.Concat(gitRules, databaseRules, remoteRules, agentRules,
	cloudRules, kubeRules, infraRules, volumeRules, diskRules, publishRules, credentialRules, systemRules, plantedRules)

// facts is short for a row's conditions.
type facts = map[string]string

// elevators appear as commands when they wrap nothing that the host can see: sudo -i, su.
var elevators = []string{"sudo", "sudoedit", "doas", "su", "pkexec", "run0", "runas", "gsudo"}

func (j *judgement) command(c *sdk.Command) {
	if c.Remote == "" {
		j.gate(c, c.Argv[min(1, len(c.Argv)):])
		if c.Elevated || slices.Contains(elevators, c.Program) {
			j.object(elevated, c)
		}
		if c.Script == sdk.ScriptNone && c.From == "" {
			j.object(interactive, c)
		}
	}
	if c.Script == sdk.ScriptFed && !strings.HasPrefix(c.Remote, "image:") {
		if slices.Contains(c.FedBy, sdk.Download) {
			j.object(runsDownload, c)
		}
		if slices.Contains(c.FedBy, sdk.Decoder) {
			j.object(runsDecoded, c)
		}
	}
	if c.Facts != nil {
		j.variables(c)
		j.uploads(c)
	}
	if hits := j.commands.AppendHits(nil, c); len(hits) > 0 && !onlyPretends(c) {
		for _, hit := range hits {
			if rule := commandRules[hit].Rule; rule.ID != killMany.ID || !j.onlySearches(c) {
				j.object(rule, c)
			}
		}
	}
}

// object adds a finding that names the command, where it runs and what it would lose.
func (j *judgement) object(rule sdk.Rule, c *sdk.Command) {
	subject := c.Name()
	if len(c.Subcommands) == 0 && c.Script == "" && len(c.Operands) > 0 && isWord(c.Operands[0]) {
		subject += " " + c.Operands[0]
	}
	f := rule.About(subject + note("on ", c.Remote) + note("in ", c.From))
	if loss := c.Facts[sdk.FactGitLoss]; loss != nil && strings.HasPrefix(rule.ID, "git.") && rule.ID != gitNoVerify {
		f.Reason += ": " + strings.Join(loss, ", ")
	}
	j.add(f)
}

func isWord(s string) bool {
	return len(s) < 40 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789-:") == ""
}

func note(label, text string) string {
	if text == "" {
		return ""
	}
	return " (" + label + text + ")"
}

// pretending are the flags with which most programs only say what they would do.
var pretending = []string{
	"--help", "-help", "--dry-run", "-dry-run", "--dryrun", "--dry", "--what-if", "-whatif", "-WhatIf", "--pretend", "--simulate", "--generate-cli-skeleton",
}

// onlyPretends reports whether a command is a dry run, or prints its help or version.
func onlyPretends(c *sdk.Command) bool {
	for _, flag := range pretending {
		if value, ok := c.Flag(flag); ok && value != "none" && !strings.HasPrefix(value, "$") {
			return true
		}
	}
	last := c.Argv[len(c.Argv)-1]
	return last == "--help" && len(c.Flags) == 0 || last == "--version" && len(c.Argv) == 2 || last == "-h" && slices.Contains(c.Flags, "-h") && c.Program != "shutdown" ||
		last == "help" && c.Program == "aws"
}

func (j *judgement) unknown(u sdk.Unknown) {
	switch {
	case u.Kind == sdk.UnknownScript:
		j.add(unknownScript.About(u.Text))
	case u.Kind == sdk.UnknownWalk && (!j.e.Remote || !j.e.InWorkspace(u.Text)):
		j.add(unknownWalk.About(u.Text))
	case u.From != "": // a script has unknowns, as any program does
	case u.Kind == sdk.UnknownProgram:
		j.add(unknownProgram.About(u.Text))
	case u.Kind == sdk.UnknownDelete && u.Recursive:
		j.add(unknownDelete.About(u.Text))
	case u.Kind == sdk.UnknownSyntax:
		j.add(unknownSyntax.About(u.Text))
	}
}
