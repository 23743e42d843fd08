package command

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Flags that mean the same in most programs, in lower case and without dashes or underscores.
var (
	outputFileFlags   = []string{"o", "out", "output", "outfile", "outputfile", "logfile", "dest", "destination"}
	outputFolderFlags = []string{"outdir", "outputdir", "outputdirectory", "outputfolder", "outputpath", "destdir", "targetdir", "distdir", "builddir"}
	// These two hold the ends of names.
	commandFlags = []string{"command", "cmd", "exec", "execute", "run", "hook", "script", "shell", "pager", "editor", "program"}
	// credentialFlags end the names of those whose value is a file that the program uses and does not print.
	credentialFlags = []string{"envfile", "envfileifexists", "dotenv", "kubeconfig", "key", "keyfile", "keypath", "cert", "varfile", "identityfile", "passwordfile", "tokenfile", "secretfile", "credentials", "credentialsfile", "netrcfile"}
	secretFlags     = []string{"password", "passwd", "passphrase", "token", "secret", "apikey", "authkey"}
)

// plainName spells --out-dir, --outDir and -out_dir alike.
func plainName(flag string) string {
	return strings.Map(func(char rune) rune {
		if char == '-' || char == '_' {
			return -1
		}
		return char
	}, strings.ToLower(flag))
}

func endsInAny(name string, ends []string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(name, end) })
}

// isSecretFlag reports whether a flag's name says that its value is a password. --no-password has none, and --secret only names one.
func isSecretFlag(flag string) bool {
	if len(flag) < len("-token") {
		return false
	}
	first, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "-")
	return endsInAny(plainName(flag), secretFlags) && !slices.Contains([]string{"no", "ask", "with", "show", "prompt", "use", "secret"}, first)
}

func isCredentialFlag(value program.Value) bool {
	if len(value.Flag) < len("-key") || value.Role != program.Read && value.Role != program.Guess && value.Role != program.Argument || value.Operand && value.Role == program.Read {
		return false
	}
	name := plainName(value.Flag)
	return endsInAny(name, credentialFlags) && !strings.HasPrefix(name, "from")
}

// credential records a file that a program is given as its key or its variables.
func (x *execution) credential(at report.Place, value program.Value) {
	x.report.GuessAs(at, value.Word, report.Use{Op: sdk.Read, Credential: true})
	if strings.Contains(strings.ToLower(value.Flag+path.Base(value.Text)), "env") {
		x.evaluator.loadedVariables = true
	}
}

// guess records what a value of unknown meaning may be, going by the name of its flag.
func (x *execution) guess(at report.Place, value program.Value) {
	if value.Flag == "-m" || report.IsTextName(value.Flag) {
		return
	}
	x.report.Guess(at, value.Word, sdk.Read)
	isPath := func() bool {
		return !strings.Contains(value.Text, "=") && !strings.Contains(value.Text, "://") && x.report.PathLike(at, value.Word)
	}
	switch name := plainName(value.Flag); {
	case name == "":
	case slices.Contains(outputFileFlags, name) && isPath():
		x.use(at, value.Word, report.Use{Op: sdk.Write, Guess: true})
	case (slices.Contains(outputFolderFlags, name) || strings.HasSuffix(value.Flag, "_out")) && isPath():
		x.results(at, value.Word, true)
	case x.line.Traits.Has(program.MayWrap) && (len(name) == 1 || strings.HasPrefix(value.Flag, "--on") || endsInAny(name, commandFlags)):
		if x.destroys(text.Words(strings.Fields(value.Text)...)) {
			x.shell(value.Text, x.call.Input)
		}
	}
}

// mayWrap takes a program for a wrapper if its arguments hold a command that deletes or runs code, or any listed program after "--".
func (x *execution) mayWrap() {
	for i := 1; i < len(x.call.Args)-1 && x.report.Err() == nil; i++ {
		if len(x.call.Args)-i == len(x.line.Rest) {
			return // the row has found the command
		}
		if x.destroys(x.call.Args[i:]) || x.call.Args[i-1].Text == "--" && x.listed(x.call.Args[i].Text) != nil {
			input := x.call.Input
			if input.From == text.Nothing { // a guess is not taken for an interactive shell
				input = text.Stream{Text: text.Output(0), From: text.File}
			}
			x.nested(x.call.Args[i:], input)
			return
		}
	}
}

// listed returns the row of the program that word names, if it has one. Windows's commands are too often plain words.
func (x *execution) listed(word string) *program.Spec {
	name := program.Name(word)
	if spec, listed := x.evaluator.Programs.Lookup(name, false); listed && !x.evaluator.Programs.WindowsOnly(strings.TrimRight(name, "0123456789.-")) {
		return spec
	}
	return nil
}

// destroys reports whether words are a command that deletes or runs code.
func (x *execution) destroys(words []text.Word) bool {
	if len(words) < 2 {
		return false
	}
	spec := x.listed(words[0].Text)
	if spec == nil || !spec.Destroys() || !x.report.Spend(len(words), 0) {
		return false
	}
	reading := spec.Parse(words[1:], true)
	if reading.Traits.Has(program.Finds) {
		return slices.ContainsFunc(words, func(word text.Word) bool { return word.Text == "-delete" || strings.HasPrefix(word.Text, "-exec") })
	}
	return reading.Destroys()
}
