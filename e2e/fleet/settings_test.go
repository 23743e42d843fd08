//go:build e2e

package fleet_test

import (
	"os"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestAReleaseTightensThePermissionMode(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, "", "a").init()
	n := r.join("a", "[permission]\nmode = 'bypassPermissions'")
	r.publish(rule("1"))
	n.awaitRule("deploy", "acme.1")
	const settings = "permission.mode = 'plan'\ntrust.required = true\nguardian.on_block = 'deny'\naudit.max_age = '90d'"
	gatetest.Must(t, os.WriteFile(r.file("rules.toml"), []byte(settings), 0o600))
	wantText(t, r.run("fleet", "publish", "--key", r.file("fleet.key"), "--settings", r.file("rules.toml"), r.file("plugin.wasm")),
		`+ permission.mode = "plan"`, "+ trust.required = true", `+ guardian.on_block = "deny"`, `+ audit.max_age = "90d"`)
	gatetest.Eventually(t, "plan mode stops a command", func() bool {
		decision, err := n.check("true")
		return err == nil && decision.Verdict == sdk.Deny && decision.Layer == "permission"
	})
}
