package bash

import (
	"slices"
	"strconv"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/text"
)

// keyOptions holds the options that getopts has yet to give, each as its letter and its value.
const keyOptions = ".options"

// getopts sets its variable to the next option, and reports whether there is one. Outside scripts, that is unknown.
func (in *interpreter) getopts(operands []string) truth {
	name, args := append(operands, "", "")[1], in.get("@")
	if !in.inScript() || len(operands) != 2 || args.inherited || args.approximate || !text.Known(operands[0]) {
		for _, name := range []string{name, "OPTARG", "OPTIND"} {
			in.assign(name, scalar(in.unknown("$"+name)))
		}
		return perhaps
	}
	options, used := parseOptions(operands[0], args.items)
	if left := in.get(keyOptions); !left.inherited && len(left.items) < len(options) && slices.Equal(left.items, options[len(options)-len(left.items):]) {
		options = left.items
	}
	if len(options) == 0 {
		in.set(keyOptions, value{inherited: true})
		in.assign("OPTIND", scalar(strconv.Itoa(used+1)))
		return never
	}
	in.set(keyOptions, value{items: options[1:]})
	in.assign(name, scalar(options[0][:1]))
	in.assign("OPTARG", value{items: []string{options[0][1:]}, private: args.private})
	return always
}

// parseOptions returns the options at the start of args, and how many arguments they take up.
func parseOptions(letters string, args []string) (options []string, used int) {
	for used < len(args) && len(args[used]) > 1 && args[used][0] == '-' {
		rest := args[used][1:]
		if used++; rest == "-" {
			break
		}
		for ; rest != ""; rest = rest[1:] {
			if strings.Contains(letters, rest[:1]+":") {
				if len(rest) == 1 && used < len(args) {
					rest, used = rest+args[used], used+1
				}
				options = append(options, rest)
				break
			}
			options = append(options, map[bool]string{true: rest[:1], false: "?"}[strings.Contains(letters, rest[:1])])
		}
	}
	return options, used
}

// optionsUsed returns the number that word stands for, if it is the usual $((OPTIND - 1)).
func (in *interpreter) optionsUsed(word string) string {
	index, err := strconv.Atoi(in.get("OPTIND").first())
	if err != nil || strings.NewReplacer(" ", "", "$", "").Replace(in.report.Holes.Show(word)) != "((OPTIND-1))" {
		return word
	}
	return strconv.Itoa(index - 1)
}
