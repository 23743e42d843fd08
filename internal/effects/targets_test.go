package effects_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func analyseOn(t *testing.T, options effects.Options, command string) *sdk.Effects {
	t.Helper()
	options.Home = "/home/dev"
	a, err := effects.New(options)
	if err != nil {
		t.Fatal(err)
	}
	e, err := a.Analyse(sdk.Call{Tool: "Bash", Input: map[string]any{"command": command}, Workspace: "/home/dev/project"})
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return e
}

func TestTheTargetOfTheLastCommand(t *testing.T) {
	files := disk.NewFixture([]string{"/home/dev/project/fresh/"}, nil)
	for name, content := range map[string]string{
		".kube/config":                          "\ufeffcontexts:\r\n- name: prod\r\n- name: dev\r\n- name: qa\r\ncurrent-context: \"prod\" # the default\r\n",
		"project/eu.json":                       `{"current-context": "eu"}`,
		"project/none.yaml":                     "contexts: []",
		"project/broken.yaml":                   "current-context: [",
		"project/live/.terraform/environment":   "live\n",
		"project/live/terraform.tfstate.d/qa/x": "",
		"project/cloud/main.tf":                 "terraform {\n  cloud {\n    workspaces {\n      project = \"a\"\n      name = \"pinned\"\n    }\n  }\n}",
		"project/data/environment":              "other",
	} {
		files.Write("/home/dev/"+name, content)
	}
	for command, want := range map[string]string{
		"kubectl get pods":                                               "prod",
		"kubectl --context a get pods --context=b":                       "b",
		"kubectl --context $C get pods":                                  "$unknown",
		"kubectl -s https://example.org get pods":                        "$unknown",
		"kubectl --kubeconfig eu.json get pods":                          "eu",
		"KUBECONFIG=broken.yaml kubectl --kubeconfig=eu.json get pods":   "eu",
		"export KUBECONFIG=gone:none.yaml:eu.json:~/.kube/config; k get": "eu",
		"KUBECONFIG=$KUBECONFIG:eu.json kubectl get pods":                "$unknown",
		"KUBECONFIG=broken.yaml kubectl get pods":                        "$unknown",
		"KUBECONFIG=gone kubectl get pods":                               "$unknown",
		"kubectl config use-context dev && kubectl get pods":             "dev",
		"kubectl config set current-context dev && helm list":            "dev",
		"kubectx dev; kubectx qa; kubectx dev; kubectl get pods":         "dev",
		"kubectl get pods; kubectx dev; kubectl get pods":                "dev prod",
		"kubectx typo; kubectl get pods":                                 "prod typo",
		"if [ -n \"$A\" ]; then kubectx dev; fi; kubectl get pods":       "dev prod",
		"kubectx -; kubectl get pods":                                    "$unknown prod",
		"KUBECONFIG=eu.json kubectx dev; kubectl get pods":               "prod",
		"kubectl config set-context --current -n a && kubectl get pods":  "prod",
		"kubectl config rename-context prod qa; kubectl get pods":        "$unknown prod",
		"aws eks update-kubeconfig --name a && kubectl get pods":         "$unknown prod",
		"aws eks update-kubeconfig --name a; kubectx dev; kubectl get a": "dev",
		"cp eu.json ~/.kube/config && kubectl get pods":                  "$unknown prod",
		"ssh a kubectl get pods":                                         "$unknown",
		"helm upgrade --kube-context qa web .":                           "qa",
		"HELM_KUBECONTEXT=qa helm template -s a .":                       "qa",
		"terraform apply":                                                            "default",
		"terraform -chdir=live apply":                                                "live",
		"cd live && tofu apply":                                                      "live",
		"cd live && TF_WORKSPACE=a terraform apply":                                  "a",
		"TF_DATA_DIR=data terraform apply":                                           "other",
		"cd $DIR && terraform apply":                                                 "$unknown",
		"terraform workspace select -or-create a && terraform apply":                 "a",
		"terraform workspace select a || terraform workspace new a; terraform apply": "a",
		"terraform -chdir=fresh workspace new a && cd live && terraform apply":       "live",
		"terraform -chdir=fresh workspace new a && cd fresh && terraform apply":      "a",
		"terraform workspace select $W && terraform apply":                           "$unknown",
		"echo a > .terraform/environment; terraform apply":                           "$unknown default",
		"terraform -chdir=cloud apply":                                               "default pinned",
		"cd live; terraform workspace select qa; terraform apply":                    "qa",
		"cd live; terraform workspace select typo; terraform apply":                  "live typo",
		"terraform workspace delete -force old":                                      "old",
		"kubie exec a b kubectl get pods":                                            "$unknown",
		"terragrunt apply":                                                           "$unknown",
	} {
		commands := analyseOn(t, effects.Options{Disk: files}, command).Commands
		last := commands[len(commands)-1]
		if strings.HasPrefix(command, "kubectl get pods;") { // A command that is repeated is recorded once, with every value.
			last = commands[0]
		}
		got := slices.Concat(last.Facts[sdk.FactKubeContext], last.Facts[sdk.FactTerraformWorkspace])
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", command, got, want)
		}
	}
}

func TestAddedRowsDeclareWrappersHostsAndSecrets(t *testing.T) {
	options := effects.Options{Disk: disk.NewFixture(nil, nil), Programs: []sdk.Program{
		{Name: "acme run", Operands: sdk.AsCommand, Flags: map[string]sdk.Op{"--env": "", "--key": sdk.AsSecret, "--api": sdk.AsHost, "--first": sdk.AsShell}},
		{Name: "acme as", Last: sdk.AsCommand},
		{Name: "acme ping", Operands: sdk.AsHost},
	}}
	for command, want := range map[string]string{
		"acme run --env qa kubectl get pods":           "[acme kubectl] [] []",
		"acme --verbose run --odd value make2 x":       "[acme make2 value] [] []",
		"acme as admin -- tool x":                      "[acme tool] [] []",
		"acme run --first 'tool a; other' last":        "[acme last other tool] [] []",
		"acme run --key hunter2x --api https://A.io/x": "[acme] [a.io] [hunter2x]",
		"acme ping me@b.io:22":                         "[acme] [b.io] []",
		"acme list tool":                               "[acme] [] []",
	} {
		e := analyseOn(t, options, command)
		var programs []string
		for _, c := range e.Commands {
			programs = append(programs, c.Program)
		}
		if slices.Sort(programs); fmt.Sprint(programs, e.Hosts, slices.Compact(e.Secrets)) != want {
			t.Errorf("%s: got %v %v %v, want %s", command, programs, e.Hosts, e.Secrets, want)
		}
	}
	commands := analyseOn(t, options, "acme run curl https://a.io | sh").Commands
	if last := commands[len(commands)-1]; !slices.Contains(last.FedBy, sdk.Download) {
		t.Errorf("the wrapped command's output is lost: %+v", last)
	}
}
