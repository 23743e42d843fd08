package command

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/redact"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Environment is the source of the hole that stands for a listing of all variables.
const Environment = "$(env)"

// usualSecrets stands in for the agent's environment, which is not known, when a listing of it is searched.
const usualSecrets = `API_KEY=x1
API_TOKEN=x1
ANTHROPIC_API_KEY=sk-ant-x1
OPENAI_API_KEY=sk-x1
GEMINI_API_KEY=x1
GOOGLE_API_KEY=x1
GITHUB_TOKEN=ghp_x1
GH_TOKEN=ghp_x1
GITLAB_TOKEN=x1
NPM_TOKEN=x1
HF_TOKEN=x1
SLACK_BOT_TOKEN=x1
AUTH_TOKEN=x1
AWS_ACCESS_KEY_ID=AKIAx1
AWS_SECRET_ACCESS_KEY=x1
AWS_SESSION_TOKEN=x1
AZURE_CLIENT_SECRET=x1
STRIPE_SECRET_KEY=x1
SUPABASE_SERVICE_KEY=x1
JWT_SECRET=x1
PRIVATE_KEY=x1
CREDENTIALS=x1
DATABASE_URL=postgres://x1
DB_PASSWORD=x1
PGPASSWORD=x1
`

// namesOnly are the usual ways to drop the values from such a listing, as a program and all its words.
var namesOnly = []string{"cut -d= -f1", "cut -d = -f 1", "cut -d= -f 1", "cut -f1 -d=", "awk -F= {print $1}", "awk -F = {print $1}", "grep -o ^[^=]*", "Measure-Object"}

// keepsSecretsBack reports whether the command's input is a listing of variables, of which it prints no secret.
func (x *execution) keepsSecretsBack() bool {
	if !slices.ContainsFunc(x.report.Holes.In(x.call.Input.Text), func(hole text.Hole) bool { return hole.Source == Environment }) {
		return false
	}
	line := strings.Join(strings.Fields(strings.NewReplacer("{ ", "{", " }", "}").Replace(strings.Join(text.Texts(x.call.Args), " "))), " ")
	if slices.Contains(namesOnly, line) || strings.HasPrefix(line, "sed s/=.*/") && !strings.ContainsAny(line, `&\;`) {
		return true
	}
	matches := x.matches()
	return matches != nil && !matches(usualSecrets) &&
		!slices.ContainsFunc(x.all(program.Pattern), func(word text.Word) bool { return redact.IsSecretName(strings.Trim(word.Text, "^$=")) })
}

// printed notes where the command's output came from, and the secrets in it.
func (x *execution) printed(output text.Stream) text.Stream {
	if x.position < 0 {
		return output
	}
	passed := x.call.Input.Text
	switch {
	case x.keepsSecretsBack():
		output.Text, passed = text.Output(x.feeds)+"\n", ""
	case x.line.Prints != "" && x.line.Prints != program.PrintsUnknown, x.line.Traits.Has(program.Downloads | program.SecretInput),
		slices.ContainsFunc(x.line.Values, func(value program.Value) bool { return value.Text == "-" && !value.Operand }) && x.line.Language == "":
		passed = ""
	}
	x.report.Fact(x.position, sdk.FactPrints, x.evaluator.secretsIn(output.Text+passed)...)
	output.Text = x.report.Printed(x.position, output.Text, passed, x.files)
	return output
}

// maxSearchedBytes bounds the text that is searched for [sdk.FactSecrets].
const maxSearchedBytes = 1 << 20

// noteSecrets notes those in the command's words and input. A script's are on the disk already.
func (x *execution) noteSecrets() {
	if x.report.From != "" || x.line.Prints == program.PrintsInput { // what that passes on is searched where it arrives
		return
	}
	given := strings.Join(text.Texts(x.call.Args), " ") + "\n" + x.call.Input.Text
	if len(given) > maxSearchedBytes {
		x.report.Fact(x.position, sdk.FactSecrets, sdk.Undetermined)
	} else if x.report.Spend(0, len(x.call.Input.Text)) {
		x.report.Fact(x.position, sdk.FactSecrets, redact.Kinds(given)...)
	}
}

// secretsIn returns the values of [sdk.FactPrints] for output that no command has answered for yet.
func (r *Evaluator) secretsIn(output string) (names []string) {
	for _, hole := range r.Report.Holes.In(output) {
		name := strings.Trim(strings.TrimPrefix(hole.Source, "$env:"), "$%") // as PowerShell, a shell or cmd spells it
		switch {
		case hole.Origin != 0 || hole.Kind != text.Any:
		case hole.Source == Environment:
			names = append(names, "environment")
		case name != hole.Source && r.IsSecret(name):
			names = append(names, name)
		}
	}
	return names
}

// Shown notes the secrets in what a shell prints by itself, as PowerShell does a value, under a command of this name.
func (r *Evaluator) Shown(name, output string, at report.Place) {
	if names := r.secretsIn(output); names != nil {
		r.Report.Fact(r.Report.Command(sdk.Command{Program: name}, text.Words(name), at, nil), sdk.FactPrints, names...)
	}
}

// Listing returns the source of a hole for the variables whose names match a wildcard pattern.
func Listing(pattern string) string {
	for line := range strings.Lines(usualSecrets) {
		if name, _, _ := strings.Cut(line, "="); !text.Known(pattern) || matchesName(pattern, name) {
			return Environment
		}
	}
	return "$env:" + strings.ToUpper(strings.Trim(pattern, "*"))
}

func matchesName(pattern, name string) bool {
	matched, _ := path.Match(strings.ToUpper(pattern), name)
	return matched && strings.ContainsAny(pattern, "*?[")
}

// IsSecret reports whether a variable that the call has not set may hold a secret. After a file of
// variables has been loaded for a command, any may.
func (r *Evaluator) IsSecret(name string) bool {
	return name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == "" && name[0] > '9' && (r.loadedVariables || redact.IsSecretName(name))
}

// sendFile records the reading of a file that goes to another machine.
func (x *execution) sendFile(at report.Place, file text.Word) {
	if file.Text == "-" {
		x.sendText(x.call.Input.Text)
		return
	}
	x.use(at, file, x.read(x.line.Traits.Has(program.Recursive)))
	x.noteSent(at, file.Text)
}

func (x *execution) noteSent(at report.Place, file string) {
	if content, written := x.report.Content(at, file); written {
		x.sendText(content.Text) // what the call has just written matters by where it came from
	} else if !x.line.Traits.Has(program.Dry) {
		x.sent = append(x.sent, disk.Clean(disk.Join(at.Dir, file)))
	}
}

// sendText notes that text goes to another machine.
func (x *execution) sendText(s string) {
	x.report.Reaches(s, sdk.ToNetwork)
	_, files := x.report.Upstream(s)
	x.sent = append(x.sent, files...)
}

// noteRead remembers a file whose contents the command may print.
func (x *execution) noteRead(at report.Place, file string) {
	if _, written := x.report.Content(at, file); !written && len(x.files) < 16 && !x.report.IsRemote() && !strings.HasPrefix(file, "/dev/") {
		x.files = append(x.files, disk.Clean(disk.Join(at.Dir, file)))
	}
}

func (x *execution) exists(name string) bool {
	return x.report.Disk.Kind(disk.Join(x.call.Place.Dir, name)) != disk.Missing
}
