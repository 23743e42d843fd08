package policy_test

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/fleet/release"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestNoExceptionLiftsAFleetsRule(t *testing.T) {
	t.Parallel()
	n := newNode(t, "[[allow]]\nrule = 'secret.dotenv'\ncommand = 'cat .env'\n[[allow]]\nrule = 'system.info'\n[[allow]]\nrule = 'acme.purge'\ncommand = 'acme purge'\n")
	commands := []string{"cat .env", "cat /proc/cpuinfo"}
	for _, command := range commands {
		// What the guardian's key rules go by is lifted too.
		if j := n.judge(command); j.Verdict != sdk.Pass || len(j.Ungraded()) > 0 || len(j.Lifted) != 1 {
			t.Errorf("%s, before the release: %+v", command, j)
		}
	}
	n.take(t, release.Release{Sequence: 1, Settings: "[[commands]]\nid = 'acme.purge'\nmatch = 'acme purge'\nverdict = 'deny'\nreason = 'no'"})
	for _, command := range append(commands, "acme purge") {
		j := n.judge(command)
		if why := j.Explain(); j.Verdict != sdk.Deny || j.Liftable() || why.Config != "" || !strings.Contains(why.Note, "fleet") {
			t.Errorf("%s: %s, %+v", command, j.Verdict, why)
		}
	}
}
