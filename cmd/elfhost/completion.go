package main

import (
	"io"

	"github.com/urfave/cli/v2"
)

const bashCompletion = `_elfhost() {
  local word=${COMP_WORDS[COMP_CWORD]} typed=("${COMP_WORDS[@]:0:COMP_CWORD}")
  [[ " ${typed[*]} " == *" -- "* ]] && return
  [[ $word == -* ]] && typed+=(-)
  local IFS=$'\n'
  COMPREPLY=($(compgen -W "$(SHELL=bash "${typed[@]}" --generate-bash-completion 2>/dev/null)" -- "$word"))
}
complete -o default -F _elfhost elfhost
`

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "Print a completion script for bash, zsh or fish", ArgsUsage: "SHELL",
		Description: "For example: source <(elfhost completion bash)",
		Action: func(c *cli.Context) (err error) {
			var script string
			switch c.Args().First() {
			case "bash":
				script = bashCompletion
			case "zsh":
				script = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion
			case "fish":
				script, err = c.App.ToFishCompletion()
			default:
				err = misuse(c, "name a shell: bash, zsh or fish")
			}
			if err == nil {
				_, err = io.WriteString(c.App.Writer, script)
			}
			return err
		},
	}
}
