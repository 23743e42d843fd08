package facts

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/lazy"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// This file works out which cluster or workspace a command is aimed at. A target is a list, since a
// choice that may not be made leaves the earlier one possible too.

// withTargets adds the inspectors of the programs that have a current target.
func withTargets(inspectors map[string]command.Inspector) map[string]command.Inspector {
	for _, name := range kubePrograms {
		inspectors[name] = inspectKube
	}
	for _, name := range terraformPrograms {
		inspectors[name] = inspectTerraform
	}
	inspectors["kubie"] = inspectKubie
	return inspectors
}

var (
	kubePrograms      = strings.Fields("kubectl oc kubecolor k kubectx helm flux istioctl velero skaffold")
	terraformPrograms = strings.Fields("terraform tofu terragrunt")
)

// inspectKubie follows kubie exec CONTEXT NAMESPACE COMMAND, which writes a kubeconfig for each context that matches.
func inspectKubie(e *command.Evaluator, s command.Subject) {
	if call, words := s.Call, s.Line.Operands; len(words) > 3 && words[0].Text == "exec" && !e.Alone {
		call.Args = call.Args[max(1, slices.Index(call.Args, words[3])):]
		call.Env = append(slices.Clip(call.Env), "KUBECONFIG=$KUBIE_KUBECONFIG")
		e.Follow(call)
	}
}

// switchesCluster matches the commands that make another context the current one, or point it elsewhere, without naming it.
var switchesCluster = sdk.MustCommandMatcher(sdk.CommandRule{Match: []string{
	"aws eks update-kubeconfig", "gcloud ** get-credentials", "az aks get-credentials", "doctl ** kubeconfig save", "eksctl {create cluster,utils write-kubeconfig}",
	"{kind,k3d} ** {create,export,merge}", "minikube {start,profile,update-context}", "tsh kube login", "kops export", "oc {login,project}", "{vcluster,kubie} {connect,ctx}",
	"{kubectl,oc,kubecolor,k} config {rename-context,set-cluster,unset,set contexts.*,set clusters.*,set-context --cluster}",
}})

func inspectKube(e *command.Evaluator, s command.Subject) {
	r, c := e.Report, s.Command
	files := kubeconfigs(r, s)
	// The choice is written to the first of the files that is there.
	store := files[max(0, slices.IndexFunc(files, func(file string) bool { return r.Disk.Kind(file) == disk.File }))]
	current, known := readKubeconfigs(r, files)
	choice, chosen := e.Choices[c.Remote+store]
	if chosen {
		current = choice.Values
	}
	since := r.Effects.Commands[choice.Position:]
	switches := func(earlier sdk.Command) bool { return matches(switchesCluster, earlier) }
	if r.Spend(len(since)/16, 0); slices.ContainsFunc(since, switches) || slices.ContainsFunc(files, func(file string) bool { return changed(r, file) }) {
		current = append(slices.Clip(current), sdk.Undetermined)
	}
	if name, chooses := chosenContext(c); chooses {
		// A context that the files lack is refused, unless the call has added it.
		choose(e, c.Remote+store, name, current, s.Call.Conditional || known != nil && !slices.Contains(known, name))
	}
	if named, _ := c.Flag("--context", "--kube-context", "--kubecontext"); named != "" {
		current = []string{named}
	} else if named = c.Env["HELM_KUBECONTEXT"]; named != "" && c.Program == "helm" {
		current = []string{named}
	}
	server, _ := c.Flag("--cluster", "--server", "-s", "--kube-apiserver")
	if c.Program == "helm" { // whose -s is --show-only
		server, _ = c.Flag("--kube-apiserver")
		server += c.Env["HELM_KUBEAPISERVER"]
	}
	if server != "" {
		current = []string{sdk.Undetermined}
	}
	noteTarget(s, sdk.FactKubeContext, current)
}

// chosenContext returns the context that a command makes the current one.
func chosenContext(c sdk.Command) (name string, chooses bool) {
	words := slices.Concat(c.Subcommands, c.Operands)
	if c.Program == "kubectx" {
		words = slices.Insert(words, 0, "ctx")
	}
	if len(words) < 2 {
		return "", false
	}
	name = words[len(words)-1]
	if words[0] == "ctx" && (name == "-" || strings.Contains(name, "=") || len(c.Flags) > 0) { // the one before, a renaming or a deletion
		return sdk.Undetermined, true
	}
	return name, words[0] == "ctx" || len(words) > 2 && words[0] == "config" &&
		(words[1] == "use-context" || words[1] == "use" || words[1] == "set" && words[2] == "current-context")
}

// kubeconfigs returns the files that a command reads its context from, in order.
func kubeconfigs(r *report.Report, s command.Subject) (files []string) {
	names := strings.FieldsFunc(s.Command.Env["KUBECONFIG"], func(char rune) bool {
		return char == ';' || char == ':' && !disk.HasDrive(r.Effects.Home)
	})
	if named, _ := s.Command.Flag("--kubeconfig"); named != "" {
		names = []string{named}
	} else if len(names) == 0 {
		names = []string{disk.Child(cmp.Or(s.Command.Env["HOME"], r.Effects.Home), ".kube/config")}
	}
	for _, name := range names {
		files = append(files, realName(r, s.Call.Place.Dir, name))
	}
	return files
}

// realName resolves a file's name. It is empty if part of the name is only known at run time.
func realName(r *report.Report, dir, name string) string {
	if name = disk.Join(dir, r.Tilde(name)); !text.Known(name) || strings.ContainsAny(name, "$`") {
		return ""
	}
	resolved, _, _ := r.Disk.Resolve(name, true)
	return resolved
}

// readKubeconfigs returns the first current context that the files set, and the names of all their contexts.
func readKubeconfigs(r *report.Report, files []string) (current, known []string) {
	for _, file := range files {
		var config struct {
			Current  string `yaml:"current-context"`
			Contexts []struct{ Name string }
		}
		content, err := r.ReadText(file, maxSettingsBytes)
		if file != "" && errors.Is(err, fs.ErrNotExist) {
			continue
		} else if r.Spend(len(content)/256, 0); file == "" || err != nil || yaml.Unmarshal([]byte(content), &config) != nil {
			config.Current = sdk.Undetermined
		}
		if current == nil && config.Current != "" {
			current = []string{config.Current}
		}
		for _, context := range config.Contexts {
			known = append(known, context.Name)
		}
	}
	if current == nil { // The agent's own KUBECONFIG, which the call does not show, may name other files.
		current = []string{sdk.Undetermined}
	}
	return current, known
}

func inspectTerraform(e *command.Evaluator, s command.Subject) {
	r, c := e.Report, s.Command
	chdir, _ := c.Flag("-chdir", "--chdir")
	for _, dir := range append([]string{s.Call.Place.Dir}, s.Call.Place.Stayed...) {
		dir = disk.Join(dir, cmp.Or(r.Tilde(chdir), "."))
		file := realName(r, dir, cmp.Or(c.Env["TF_DATA_DIR"], ".terraform")+"/environment")
		content, err := r.ReadText(file, maxSettingsBytes)
		current := []string{cmp.Or(strings.TrimSpace(content), "default")}
		// Terragrunt runs terraform in folders of its own.
		if file == "" || err != nil && !errors.Is(err, fs.ErrNotExist) || c.Program == "terragrunt" || len(current[0]) > maxWorkspaceBytes || strings.ContainsAny(current[0], " \n=") {
			current = []string{sdk.Undetermined}
		}
		if choice, chosen := e.Choices[c.Remote+file]; chosen {
			current = choice.Values
		}
		if changed(r, file) {
			current = append(slices.Clip(current), sdk.Undetermined)
		}
		if len(c.Operands) > 2 && c.Is("* {workspace,env} {select,new}") {
			name := c.Operands[len(c.Operands)-1]
			choose(e, c.Remote+file, name, current, s.Call.Conditional || file == "" || c.Is("* * select !-or-create") && lacksWorkspace(r, dir, name) && !slices.Contains(current, name))
		}
		if named := c.Env["TF_WORKSPACE"]; named != "" {
			current = []string{named}
		}
		if len(c.Operands) > 2 && c.Is("* {workspace,env} delete") { // which cannot be the current one
			current = c.Operands[len(c.Operands)-1:]
		}
		noteTarget(s, sdk.FactTerraformWorkspace, slices.Concat(current, pinnedWorkspaces(r, dir)))
	}
}

// lacksWorkspace reports whether a folder keeps its workspaces on the disk, and this is not one of them.
func lacksWorkspace(r *report.Report, dir, name string) bool {
	states := disk.Child(dir, "terraform.tfstate.d")
	return name != "default" && r.Disk.Kind(states) == disk.Folder && r.Disk.Kind(disk.Child(states, name)) == disk.Missing
}

var pinsWorkspace = lazy.Regexp(`\bworkspaces\s*\{[^{}]*?\bname\s*=\s*"([^"\s]{1,100})"`)

// pinnedWorkspaces returns the workspaces that a cloud or remote block in the folder's files names.
func pinnedWorkspaces(r *report.Report, dir string) (names []string) {
	if dir = realName(r, dir, "."); dir == "" || r.IsRemote() {
		return nil
	}
	_ = r.Disk.List(dir, func(name string, _ disk.Kind) bool { // terraform fails too where it cannot list
		if ext := path.Ext(name); ext == ".tf" || ext == ".tofu" {
			content, _ := r.ReadText(disk.Child(dir, name), maxSettingsBytes)
			if r.Spend(len(content)/4096, 0); strings.Contains(content, "workspaces") {
				names = append(names, firstGroup(pinsWorkspace(), content))
			}
		}
		return r.Spend(1, 0)
	})
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// maxWorkspaceBytes keeps a file that holds something else than a workspace's name out of the facts.
const maxWorkspaceBytes = 100

// choose notes a choice for the call's later commands. If it may not be made, the current target stays possible.
func choose(e *command.Evaluator, store, name string, current []string, doubtful bool) {
	values := []string{name}
	if doubtful {
		values = slices.Compact(slices.Sorted(slices.Values(append(values, current...))))
	}
	if e.Choices == nil {
		e.Choices = map[string]command.Choice{}
	}
	e.Choices[store] = command.Choice{Values: values, Position: len(e.Report.Effects.Commands)}
}

// changed reports whether the call has so far written to a file or removed it, so that the disk says nothing of it.
func changed(r *report.Report, file string) bool {
	r.Spend(len(r.Effects.Accesses)/64, 0)
	return slices.ContainsFunc(r.Effects.Accesses, func(a sdk.Access) bool {
		return a.Changes() && !a.Attributes && (a.Resolved == file || a.Recursive && !a.Filtered && disk.Within(file, a.Resolved))
	})
}

func noteTarget(s command.Subject, fact string, values []string) {
	for _, value := range values {
		if strings.ContainsAny(value, "$`") || strings.Contains(value, "[sha256:") {
			value = sdk.Undetermined
		}
		s.Fact(fact, value)
	}
}
