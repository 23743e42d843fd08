package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/git"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

var (
	// looking are the subcommands that change nothing, and so need no facts.
	looking = strings.Fields("status diff log show grep blame ls-files ls-tree rev-parse rev-list describe shortlog cat-file check-ignore merge-base help version")
	// saving are those that can put work where a later command would not lose it.
	saving = strings.Fields("add stage commit clone init tag")
	// discarding are those that can replace or remove files with work in them.
	discarding = strings.Fields("checkout switch restore reset clean rm checkout-index read-tree")
)

func inspectGit(e *command.Evaluator, s command.Subject) {
	r, words := e.Report, append(slices.Clone(s.Command.Subcommands), s.Command.Operands...)
	if len(words) == 0 || slices.Contains(looking, words[0]) {
		return
	}
	session := r.Git
	switch {
	case strings.HasPrefix(s.Command.Remote, "image:") && words[0] != "push":
		return // a new container has no work in it
	case session == nil || r.IsRemote():
		session = &git.Session{Disk: git.Nowhere{}}
	case len(s.Command.Subcommands) == 0 && followAlias(e, s, words[0]):
		return
	}
	if s.Call.Conditional && saves(s) { // later commands must not count on it
		session = &git.Session{Home: session.Home, Disk: session.Disk}
	}
	found := runGit(r, session, s)
	s.Fact(sdk.FactGitBranch, cmp.Or(found.Branch, sdk.Undetermined))
	noteBranches(e, s, found)
	noteLoss(s, found)
	noteLostFiles(r, found, words[0])
	if found.Remote != nil {
		noteRemote(s, found.Remote, words[0] == "push")
	}
	if words[0] == "commit" && slices.Contains(e.WantedFacts, sdk.FactGitSecrets) { // it takes a look at every file
		for added, err := range session.Staged(s.Command.Cwd) {
			if kind := report.SecretIn(added.Text); kind != "" {
				s.Fact(sdk.FactGitSecrets, kind)
			} else if err != nil {
				s.Fact(sdk.FactGitSecrets, sdk.Undetermined)
			}
		}
	}
}

// parsed returns the command as the git package takes it, which needs the "--" among the operands.
func parsed(r *report.Report, s command.Subject) git.Command {
	c := git.Command{Dir: s.Command.Cwd, Env: s.Command.Env, Subcommands: s.Command.Subcommands, Flags: s.Command.Flags}
	for _, word := range s.Line.Operands {
		c.Operands = append(c.Operands, r.Holes.Replace(word.Text, func(text.Hole) string { return "$X" }))
	}
	if len(c.Subcommands) == 0 {
		c.Subcommands, c.Operands = c.Operands[:1], c.Operands[1:]
	}
	return c
}

func saves(s command.Subject) bool {
	return slices.ContainsFunc(saving, func(name string) bool { return s.Command.Is("git " + name) }) ||
		s.Command.Is("git stash !{drop,clear}") || s.Command.Is("git branch !{-d,-D,-f,-M,--delete,--force}")
}

// followAlias follows a subcommand that the repository's or the user's config defines, and reports whether it is one.
func followAlias(e *command.Evaluator, s command.Subject, name string) bool {
	expansion, defined, _ := e.Report.Git.Alias(s.Command.Cwd, name) // with a damaged config, git runs nothing
	if !defined {
		return false
	}
	code, isShell := strings.CutPrefix(expansion, "!")
	if !isShell {
		code = "git " + code
	}
	call := s.Call
	call.Args = call.Args[slices.IndexFunc(call.Args, func(word text.Word) bool { return word.Text == name }):]
	e.Evaluate(command.Script{Call: call, Language: program.Bash, Code: code + ` "$@"`})
	return true
}

func noteLoss(s command.Subject, found git.Facts) {
	loss := found.Loss
	if loss.SingleFiles && !loss.None() {
		s.Fact(sdk.FactGitLoses, "named")
		return
	}
	for _, part := range []struct {
		count      int
		kind, what string
	}{
		{loss.Edits, "edits", "edited file"}, {loss.Untracked, "untracked", "untracked file"}, {loss.Ignored, "ignored", "ignored file"},
		{loss.Stashes, "stashes", "stash"}, {loss.Commits, "commits", "commit"},
	} {
		if part.count > 0 {
			s.Fact(sdk.FactGitLoses, part.kind)
			s.Fact(sdk.FactGitLoss, counted(part.count, part.what))
		}
	}
	if len(loss.Files) > 0 {
		names := strings.ReplaceAll(strings.Join(loss.Files[:min(len(loss.Files), 3)], ", "), found.Top+"/", "")
		s.Fact(sdk.FactGitLoss, map[bool]string{false: "namely ", true: "among them "}[len(loss.Files) > 3]+names)
	}
	if loss.History {
		s.Fact(sdk.FactGitLoses, "history")
	}
	if loss.Unknown != "" {
		s.Fact(sdk.FactGitLoses, sdk.Undetermined)
		s.Fact(sdk.FactGitLoss, "what would be lost is not known ("+loss.Unknown+")")
	}
}

// noteLostFiles takes all the work in the tree to be lost where a command that discards files cannot be worked out.
func noteLostFiles(r *report.Report, found git.Facts, verb string) {
	for _, name := range found.Loss.Files {
		r.Lose(report.Loss{Path: name, Unsaved: true})
	}
	if found.Loss.Unknown != "" && found.Top != "" && slices.Contains(discarding, verb) {
		r.Lose(report.Loss{Path: found.Top, Recursive: true, Only: func(name string) bool { return !strings.HasPrefix(name, ".git/") }})
	}
}

func counted(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "sh"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func noteRemote(s command.Subject, remote *git.Remote, pushes bool) {
	for _, address := range remote.URLs {
		if _, rest, isURL := strings.Cut(address, "://"); isURL {
			s.Contacts(rest)
		} else if host, _, isRemote := strings.Cut(address, ":"); isRemote && !strings.Contains(host, "/") {
			s.Contacts(host)
		}
	}
	for _, update := range remote.Updates {
		if s.Fact(sdk.FactGitPushes, update.Branch); update.Force {
			s.Fact(sdk.FactGitForces, update.Branch)
		}
		if update.Delete {
			s.Fact(sdk.FactGitDeletes, update.Branch)
		}
	}
	if pushes && (remote.Unknown != "" || remote.Prunes) {
		s.Fact(sdk.FactGitPushes, sdk.Undetermined)
	}
}
