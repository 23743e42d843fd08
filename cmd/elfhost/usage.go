package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst lets flags stand anywhere before "--". The library wants the global ones before the
// command, and a command's own before its first argument.
func flagsFirst(app *cli.App, args []string) []string {
	if slices.Contains(args, "--generate-bash-completion") {
		return args
	}
	var global, path, flags, operands []string
	command := &cli.Command{Subcommands: app.Commands}
	for rest := args[1:]; len(rest) > 0; {
		word, width := rest[0], 1
		switch {
		case word == "--":
			operands, width = append(operands, rest[1:]...), len(rest)
		case flagWidth(app.Flags, word) > 0:
			width = min(flagWidth(app.Flags, word), len(rest))
			global = append(global, rest[:width]...)
		case strings.HasPrefix(word, "-") && word != "-":
			width = max(flagWidth(command.Flags, word), 1)
			if width > len(rest) { // The library reports the missing value.
				return slices.Concat(args[:1], global, path, rest)
			}
			flags = append(flags, rest[:width]...)
		case len(operands) == 0 && command.Command(word) != nil:
			path, command = append(path, word), command.Command(word)
		default:
			operands = append(operands, word)
		}
		rest = rest[width:]
	}
	if len(operands) > 0 && len(command.Subcommands) == 0 {
		flags = append(flags, "--")
	}
	return slices.Concat(args[:1], global, path, flags, operands)
}

// flagWidth returns how many words the flag that starts with word takes, or 0 if it is none of these.
func flagWidth(flags []cli.Flag, word string) int {
	name, _, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
	for _, flag := range flags {
		if strings.HasPrefix(word, "-") && slices.Contains(flag.Names(), name) {
			if _, isSwitch := flag.(*cli.BoolFlag); isSwitch || joined {
				return 1
			}
			return 2
		}
	}
	return 0
}

// setDefaults makes every misuse one line on standard error and exit status 1.
func setDefaults(commands []*cli.Command) {
	for _, command := range commands {
		command.HideHelpCommand = len(command.Subcommands) == 0
		if command.OnUsageError == nil {
			command.OnUsageError = usageError
		}
		if command.Action == nil {
			command.Action = showHelp
		}
		setDefaults(command.Subcommands)
	}
}

func showHelp(c *cli.Context) error {
	if c.Args().Present() {
		return misuse(c, "unknown command %q", c.Args().First())
	}
	if c.Command.Name == c.App.Name {
		return cli.ShowAppHelp(c)
	}
	return cli.ShowSubcommandHelp(c)
}

func usageError(c *cli.Context, err error, _ bool) error { return misuse(c, "%v", err) }

func misuse(c *cli.Context, format string, args ...any) error {
	return fmt.Errorf("%s; see `%s --help`", fmt.Sprintf(format, args...), c.Command.HelpName)
}

// wantArgs checks the number of a command's arguments.
func wantArgs(c *cli.Context, count int) error {
	switch {
	case c.NArg() == count:
		return nil
	case count == 0:
		return misuse(c, "unexpected argument %q", c.Args().First())
	}
	return misuse(c, "expected %s", c.Command.ArgsUsage)
}

// countArgs holds a command to the arguments in its usage, where brackets mark one that is optional.
func countArgs(c *cli.Context) error {
	usage := c.Command.ArgsUsage
	most := len(strings.Fields(usage))
	if c.NArg() >= most-strings.Count(usage, "[") && (c.NArg() <= most || strings.Contains(usage, "...")) {
		return nil
	}
	return wantArgs(c, most)
}

// withArgCounts applies countArgs to the commands that have no check of their own.
func withArgCounts(commands []*cli.Command) []*cli.Command {
	for _, command := range commands {
		if command.Before == nil {
			command.Before = countArgs
		}
	}
	return commands
}
