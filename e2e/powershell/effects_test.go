//go:build e2e

package powershell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/lang/powershell"
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Every command that PowerShell's parser finds must be among the effects, unless the call has an
// unknown that the rules stop. A text that it refuses must have one.
func TestNoCommandIsMissingFromTheEffects(t *testing.T) {
	t.Parallel()
	analyser, err := effects.New(effects.Options{Home: "/h", Temp: []string{"/tmp"}})
	gatetest.Must(t, err)
	table, err := program.NewTable(nil)
	gatetest.Must(t, err)
	cmdlets := map[string]string{} // by each of their names
	for all := range powershell.Signatures() {
		for name := range strings.FieldsSeq(strings.ToLower(all)) {
			cmdlets[name] = strings.ToLower(strings.Fields(all)[0])
		}
	}
	texts, compared := slices.Concat(forms(t), verdictCases(t)), 0
	texts = append(texts, mutate(texts)...)
	for i, real := range parse(t, texts) {
		e, err := analyser.Analyse(sdk.Call{Tool: "PowerShell", Input: map[string]any{"command": texts[i]}, Workspace: "/w", Remote: true})
		if err != nil && strings.Contains(err.Error(), "the analyser failed") {
			t.Errorf("%q: %v", texts[i], err)
		}
		if err != nil || slices.ContainsFunc(e.Unknowns, func(u sdk.Unknown) bool { return u.Kind == sdk.UnknownSyntax || u.Kind == sdk.UnknownProgram }) {
			continue
		}
		if real.Error != "" {
			t.Errorf("%q: PowerShell refuses it (%s), and we report nothing", texts[i], real.Error)
		}
		for _, command := range real.Commands {
			name := program.Name(command.Name)
			if spec, _ := table.Lookup(name, true); name == "" || name == "~" || len(spec.Parse(text.Words(command.Words[1:]...), false).Rest) > 0 {
				continue // its name is computed, or it is a wrapper, which the effects leave out
			}
			isFunction := strings.Contains(strings.ToLower(texts[i]), "$function:"+name) || slices.ContainsFunc(real.Functions, func(defined string) bool {
				return strings.HasSuffix(strings.ToLower(defined), name)
			})
			found := slices.ContainsFunc(e.Commands, func(c sdk.Command) bool { return c.Program == name || c.Program == cmdlets[name] })
			if compared++; !found && !isFunction {
				t.Errorf("%q: %q is not among the effects", texts[i], command.Name)
			}
		}
	}
	if t.Logf("%d commands compared", compared); compared < len(texts)/10 {
		t.Error("too few texts were read without an unknown")
	}
}
