package plugins_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func TestPlatformRules(t *testing.T) {
	wasm := wasmtest.BuildGo(t, "./platform")
	cases, err := eval.ReadFile("platform/cases.jsonl")
	gatetest.Must(t, err)
	report, err := eval.Test(t.Context(), wasm, cases, host.Options{CacheDir: wasmtest.CacheDir()})
	gatetest.Must(t, err)
	gatetest.Must(t, report.Err())
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}

	rules, err := os.ReadFile("../rules/platform.toml")
	gatetest.Must(t, err)
	s := gatetest.New(t, "")
	s.Put(t, "plugins/platform.wasm", wasm)
	s.Put(t, "../project/.elfhost.toml", rules)
	s.Put(t, "../.kube/config", []byte("current-context: eu-prod-1\ncontexts: [{name: eu-prod-1}, {name: dev}]"))
	s.Put(t, "../project/live/.terraform/environment", []byte("production"))
	for line := range strings.SplitSeq("init -b main, remote add origin https://example.org/a, add ., commit -m first, branch agent/a", ", ") {
		git := exec.CommandContext(t.Context(), "git", strings.Fields("-c user.name=a -c user.email=a@example.org "+line)...)
		git.Dir, git.Env = s.Workspace, []string{"HOME=" + s.Home, "GIT_CONFIG_NOSYSTEM=1"}
		gatetest.Must(t, git.Run())
	}
	s.Put(t, "../project/token.py", []byte("TOKEN = 'ghp_Zq8rT2vLx9KpW4nYb7Hs3JdF6gMc1Ae5Uo0i'\n"))
	s.Put(t, "../project/clean.py", []byte("TOKEN = None\n"))
	firewall, err := elfhost.NewFirewall(t.Context(), s.Workspace, elfhost.Options{Dir: string(s.Dir), Home: s.Home, Temp: s.Temp[0]})
	gatetest.Must(t, err)
	defer func() { gatetest.Must(t, firewall.Close()) }()
	for rule, commands := range map[string][]string{
		"platform.prod-cluster": {"kubectl apply -f a.yaml", "helm upgrade web .", "kubectl config use-context typo; kubectl apply -f a.yaml",
			"kubectx dev && kubie exec prod web kubectl apply -f a.yaml", "helm secrets upgrade web ."},
		"platform.prod-workspace": {"terraform -chdir=live apply", "cd live && tofu import a b", "terraform workspace delete prod", "docker run -e TF_WORKSPACE=prod hashicorp/terraform:1.9 apply"},
		"platform.agent-branches": {"git push", "git push origin agent/a:main", "git push --all", "git switch agent/a && git push origin HEAD main",
			"git switch agent/a && git config remote.origin.push HEAD:main && git push", "git config alias.p push && git p",
			`if [ -n "$A" ]; then git switch agent/a; fi; git push`, "git subtree push --prefix a origin main", "git send-pack origin main",
			"git switch agent/a && git push origin $B"},
		"platform.token-commit": {"git add . && git commit -m a", "git add token.py; git commit -m a"},
		"": {
			"kubectl get pods", "kubectx dev && kubectl apply -f a.yaml", "kubectl apply --dry-run=server -f a.yaml", "terraform apply tfplan", "cd live && terraform plan",
			`if [ -n "$A" ]; then git switch agent/a; git push; fi`, "git switch agent/a || git switch -c agent/a; git push origin HEAD",
			"git subtree push --prefix a origin agent/a", "kubectl delete --help", "cd live && terraform workspace delete -help",
			"git push origin agent/a", "git switch agent/a && git push", "git switch -c agent/b && git push -u origin HEAD", "git add clean.py && git commit -m a",
		},
	} {
		for _, command := range commands {
			if got := firewall.CheckCommand(t.Context(), command); got.DeniedBy != rule {
				t.Errorf("%s: got %+v, want %q", command, got, rule)
			}
		}
	}
}
