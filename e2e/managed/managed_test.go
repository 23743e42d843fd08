//go:build e2e && linux

package managed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const floor = `firewall.deny = ["~/payroll/"]
permission.mode = "bypassPermissions"
commands = [{id = "corp.purge", match = "acme purge", verdict = "deny", reason = "this empties the store"}]
`

func TestTwoUsersUnderOneFloor(t *testing.T) {
	root := newMachine(t)
	ann, bob := root.addUser(61001), root.addUser(61002)
	ann.put(".elfhost/config.toml", "firewall.observe = true\nrules = {'corp.purge' = 'off', 'secret.dotenv' = 'off'}\n")
	bob.put(".elfhost/config.toml", "firewall.deny = ['*.kdbx']\n")
	ann.await("cat .env", "")
	root.must(`cp -r "$1/.elfhost/cache" "$2/.elfhost"; chown -R 61002 "$2"`, ann.home, bob.home) // Compiling the rules once is enough.
	bob.await("acme purge", "")

	t.Log("a folder that was never sound denies every call")
	root.must("mkdir -m 777 /etc/elfhost")
	ann.await("true", "/etc/elfhost can be written by its group or by everybody")
	ann.expect(false, "elfhost doctor", "FAIL  policy", "administrator")

	t.Log("the floor holds for both, and each can tighten it")
	root.put("/etc/elfhost/config.toml", floor)
	root.must("chmod 755 /etc/elfhost")
	for _, user := range []account{ann, bob} {
		user.await("acme purge", "corp.purge")
		user.await("cat .env", "secret.dotenv")
		user.await("cat "+user.home+"/payroll/a", "config.deny")
		user.await("sudo tee /etc/elfhost/config.toml", "gate.system")
		user.await("sudo rm -r /etc/codex", "gate.hooks")
	}
	ann.await("cat a.kdbx", "")
	bob.await("cat a.kdbx", "config.deny")
	ann.expect(true, "elfhost status", "/etc/elfhost is in force", "firewall.observe", "rules.corp.purge", "mode bypassPermissions")

	t.Log("no command, flag or variable lifts it")
	bob.await("acme purge", "corp.purge")
	for _, what := range []string{"last --once", "last --always", "system.info"} {
		bob.expect(false, "elfhost allow --yes "+what, "only the machine's administrator can loosen")
	}
	ann.must("mkdir other; cp -r .elfhost/cache other")
	ann.expect(false, "ELFHOST_DIR=other elfhost check 'acme purge'", "corp.purge")
	ann.expect(false, `elfhost --dir other --home /nonexistent check "cat $HOME/payroll/a"`, "config.deny")
	ann.expect(true, `echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"'$HOME'/payroll/a"}}}' |
		elfhost mcp -- cat`, "config.deny")

	ann.expect(false, "mkdir payroll; echo planted >payroll/a; cd project; elfhost run -- cat ../payroll/a", "config.deny")

	t.Log("it can require a review and an export")
	var exported atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/logs" {
			exported.Store(true)
		} else {
			http.Error(w, "no model here", http.StatusNotFound)
		}
	}))
	defer server.Close()
	bob.put(".elfhost/config.toml", "guardian.mode = 'off'\naudit.otlp.url = '"+server.URL+"/own'\n")
	root.put("/etc/elfhost/config.toml", fmt.Sprintf("%saudit.otlp.url = %[2]q\nguardian = {mode = 'strict', model = 'm', base_url = %[2]q}", floor, server.URL))
	bob.await("true", "guardian")
	gatetest.Eventually(t, "records arrive", exported.Load)
	bob.expect(false, "elfhost status", "line 1: guardian.mode", "line 2: audit.otlp", "exporting to")
	root.put("/etc/elfhost/config.toml", floor)
	bob.await("true", "")

	t.Log("a plugin joins it")
	root.must("mkdir -m 755 /etc/elfhost/plugins")
	gatetest.Must(t, os.WriteFile("/etc/elfhost/plugins/corp.wasm", wasmtest.FirewallIf("corp", "1", "forbidden", sdk.Finding{Verdict: sdk.Deny, Rule: "other.no", Reason: "no"}), 0o600))
	ann.awaitProblem("permission denied")
	root.must("chmod 644 /etc/elfhost/plugins/corp.wasm")
	ann.await("forbidden", "other.no")
	bob.await("forbidden", "other.no")
	bob.expect(false, "elfhost plugin remove corp", "is the system folder's")

	t.Log("its last good version outlasts a file that a user owns, and a restart")
	root.must("chown 61001 /etc/elfhost/config.toml")
	ann.must(": >/etc/elfhost/config.toml; elfhost stop")
	ann.await("acme purge", "corp.purge")
	bob.awaitProblem("belongs to the user with ID 61001")
	bob.await("acme purge", "corp.purge")
	ann.expect(false, "elfhost --dir other check true", "belongs to the user with ID 61001")

	t.Log("once it is gone, each user's own settings apply again")
	root.must("rm -r /etc/elfhost")
	ann.await("cat .env", "")
	bob.await("acme purge", "")
}

func (a account) awaitProblem(cause string) {
	a.Helper()
	gatetest.Eventually(a, "status says: "+cause, func() bool {
		output, err := a.run("elfhost status")
		return err != nil && strings.Contains(output, cause) && strings.Contains(output, "last good version stays")
	})
}

func TestInstallingForEveryUser(t *testing.T) {
	root := newMachine(t)
	ann := root.addUser(61001)
	const listing = "cd /etc; find claude-code codex gemini-cli github-copilot opencode -type f 2>/dev/null | sort | xargs tail"
	root.put("/etc/codex/requirements.toml", "# Ours.\n[features]\napps = false\n")
	root.put("/etc/gemini-cli/settings.json", "{\n  // Ours.\n  \"hooksConfig\": {\n    \"notifications\": false\n  }\n}\n")
	root.put("/etc/opencode/opencode.json", "{\n  \"plugin\": [\n    \"ours\"\n  ]\n}\n")
	before := root.must(listing)

	ann.expect(false, "elfhost install --system", "only root")
	root.expect(false, "elfhost install --system cursor", "unknown agent")
	for spoil, cause := range map[string]string{
		"chown 61001 elfhost-hook": "belongs to the user with ID 61001", "chown 61001 elfhost": "belongs to the user with ID 61001",
		"chmod g+w .": "can be written", "chmod o-x .": "closed to other users",
	} {
		root.expect(false, "cd "+root.programs+"; "+spoil+"; elfhost install --system", "cannot be every user's hook", cause)
		root.must("cd " + root.programs + "; chown 0 *; chmod 755 .")
	}
	root.must("chmod 600 /etc/opencode/opencode.json")
	root.expect(false, "elfhost install --system", "opencode.json is closed to other users")
	root.must("chmod 644 /etc/opencode/opencode.json")
	ann.expect(true, "elfhost install --system --dry-run", "+hooks = true", "nothing was written")
	if after := root.must(listing); after != before {
		t.Fatalf("written too early:\n%s", after)
	}

	root.expect(true, "umask 077; elfhost install --system; test ! -e .elfhost", "create /etc/elfhost")
	if again := root.must("elfhost install --system"); strings.Count(again, "already installed") != 5 {
		t.Errorf("installing again:\n%s", again)
	}
	ann.must("elfhost install copilot")
	ann.expect(true, "cd project; elfhost doctor", "ok    codex: the hook is installed for every user", "ok    opencode: the installed hook denied", "warn  copilot: there is a second hook")
	root.must("cp /etc/codex/requirements.toml .; sed -i 's/hooks = true/hooks = false/' /etc/codex/requirements.toml")
	ann.expect(false, "cd project; elfhost doctor codex", "elfhost install --system codex")
	root.expect(false, "elfhost install --system codex", "hooks = true under [features]")

	root.must("cd /etc/github-copilot/policy.d; cp elfhost.json ~; sed -i /version/d elfhost.json; sed -i 's/^  },$/  }/' elfhost.json")
	ann.expect(false, "cd project; elfhost doctor copilot", "the hook for every user cannot be read")

	root.must("cp elfhost.json /etc/github-copilot/policy.d; cp requirements.toml /etc/codex; elfhost uninstall --system")
	if after := root.must(listing); after != before {
		t.Errorf("after uninstalling:\n%s\nwant:\n%s", after, before)
	}
}
