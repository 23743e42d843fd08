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

// zshCompletion can be sourced, or be loaded from a folder of completions.
const zshCompletion = `#compdef elfhost
_elfhost() {
  local -a typed=("${(@)words[1,CURRENT-1]}") found
  [[ $PREFIX == -* ]] && typed+=(-)
  (( ${typed[(I)--]} )) || found=(${(f)"$(SHELL=bash $typed --generate-bash-completion 2>/dev/null)"})
  compadd -a found || _files
}
if [[ $funcstack[1] == _elfhost ]]; then _elfhost; else compdef _elfhost elfhost; fi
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
				script = zshCompletion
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
