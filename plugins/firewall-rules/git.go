package main

import (
	"slices"
	"strings"
)

// gitSyntax says how to read the flags of a subcommand.
type gitSyntax struct {
	name     string
	short    map[byte]string // the long names of the short flags that matter
	valued   string          // short flags that take a value
	attached string          // short flags whose value, if any, is the rest of the word
	long     []string        // long flags that take a value
}

var gitCommands = []gitSyntax{
	{name: "push", short: map[byte]string{'f': "force", 'n': "dry-run"}, valued: "o", long: []string{"push-option", "repo", "receive-pack", "exec"}},
	{name: "clean", short: map[byte]string{'f': "force", 'n': "dry-run"}, valued: "e", long: []string{"exclude"}},
	{name: "commit", short: map[byte]string{'n': "no-verify"}, valued: "mFCct", attached: "Su", long: []string{
		"message", "file", "author", "date", "reuse-message", "reedit-message", "fixup", "squash", "template", "trailer", "cleanup",
	}},
	{name: "merge", valued: "mFsX", attached: "S", long: []string{"message", "file", "strategy", "strategy-option"}},
	{name: "am", short: map[byte]string{'n': "no-verify"}, attached: "SCp"},
	{name: "rebase", valued: "xsX", attached: "SC", long: []string{"exec"}},
	{name: "pull"},
	{name: "reset"},
}

// gitValuedOptions come before the subcommand and take the next word.
var gitValuedOptions = []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"}

func (j *judgement) git(args []string) {
	config, args := gitOptions(args)
	i := slices.IndexFunc(gitCommands, func(s gitSyntax) bool { return len(args) > 0 && s.name == args[0] })
	if i < 0 {
		return
	}
	name := args[0]
	flags, operands := gitCommands[i].parse(args[1:])
	if flags.has("dry-run") {
		return
	}
	switch subject := "git " + name; {
	case name == "push" && (flags.has("force") || flags.has("mirror") || hasPrefixed(operands, "+")):
		j.add(gitForcePush.About(subject))
	case name == "reset" && flags.has("hard"):
		j.add(gitResetHard.About(subject))
	case name == "clean" && (flags.has("force") || hasPrefixed(config, "clean.requireforce")):
		j.add(gitClean.About(subject))
	}
	if flags.has("no-verify") || name != "reset" && name != "clean" && hasPrefixed(config, "core.hookspath") {
		j.add(gitNoVerify.About("git " + name))
	}
}

// gitOptions skips to the subcommand. It returns the settings made on the way, in lower case.
func gitOptions(args []string) (config, rest []string) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option, value, joined := strings.Cut(args[0], "=")
		args = args[1:]
		if !joined && len(args) > 0 && slices.Contains(gitValuedOptions, option) {
			value, args = args[0], args[1:]
		}
		if option == "-c" || option == "--config-env" {
			config = append(config, strings.ToLower(value))
		}
	}
	return config, args
}

func hasPrefixed(words []string, prefix string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) })
}

// gitFlags are long flags in order, without their dashes and perhaps abbreviated.
type gitFlags []string

func (s gitSyntax) parse(args []string) (flags gitFlags, operands []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case strings.HasPrefix(arg, "--"):
			name, _, joined := strings.Cut(arg[2:], "=")
			flags = append(flags, name)
			if !joined && slices.Contains(s.long, name) {
				i++
			}
		case strings.HasPrefix(arg, "-"):
			letters := arg[1:]
			if end := strings.IndexAny(letters, s.valued+s.attached); end >= 0 {
				if end == len(letters)-1 && strings.Contains(s.valued, letters[end:]) {
					i++
				}
				letters = letters[:end]
			}
			for _, letter := range []byte(letters) {
				flags = append(flags, s.short[letter])
			}
		default:
			operands = append(operands, arg)
		}
	}
	return flags, operands
}

// has reports whether the flag is in force. As in git, a prefix will do and the last mention wins.
func (flags gitFlags) has(name string) (set bool) {
	opposite, negative := strings.CutPrefix(name, "no-")
	if !negative {
		opposite = "no-" + name
	}
	for _, flag := range flags {
		switch {
		case flag == "":
		case strings.HasPrefix(name, flag):
			set = true
		case strings.HasPrefix(opposite, flag):
			set = false
		}
	}
	return set
}
