// No-prod is a firewall plugin that lets an agent look at production infrastructure but not change it.
//
// The setting "paths" replaces the protected patterns, and "names" the words that mean production.
package main

import (
	"slices"
	"strings"
	"unicode"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var (
	files = sdk.Rule{
		ID: "prod.files", Verdict: sdk.Deny,
		Reason: "production configuration changes only through review", Hint: "Make the change for staging, and describe it for production.",
	}
	deploy = sdk.Rule{
		ID: "prod.deploy", Verdict: sdk.Deny,
		Reason: "only the pipeline changes production", Hint: "Show the change with plan, diff or template.",
	}
	untargeted = sdk.Rule{
		ID: "prod.untargeted", Verdict: sdk.Ask,
		Reason: "the current context may be production", Hint: "Name the cluster with --context or --kube-context.",
	}
)

// changingVerbs are the subcommands that change live infrastructure.
var changingVerbs = map[string][]string{
	"terraform": {"apply", "destroy", "import", "taint"},
	"tofu":      {"apply", "destroy", "import", "taint"},
	"kubectl":   {"apply", "create", "delete", "drain", "edit", "exec", "patch", "replace", "restart", "scale", "set", "undo"},
	"helm":      {"install", "rollback", "uninstall", "upgrade"},
}

type policy struct {
	paths *sdk.Matcher
	names []string
}

func init() {
	sdk.Serve(sdk.Plugin{Name: "no-prod", Version: "1.0.0", Rules: []sdk.Rule{files, deploy, untargeted}, Configure: configure})
}

func main() {}

func configure(plugin *sdk.Plugin, settings sdk.Settings) error {
	patterns, err := listOr(settings, "paths", "infra/prod/", "prod{,uction}{,.auto}.tfvars")
	if err != nil {
		return err
	}
	var p policy
	if p.names, err = listOr(settings, "names", "prod", "production"); err != nil {
		return err
	}
	p.paths, err = sdk.NewMatcher(patterns...)
	plugin.Check = p.check
	return err
}

func listOr(settings sdk.Settings, key string, fallback ...string) ([]string, error) {
	if settings(key) == "" {
		return fallback, nil
	}
	return settings.List(key)
}

func (p policy) check(e *sdk.Effects) (found []sdk.Finding) {
	nearProduction := false // as in: cd infra/prod && terraform apply
	for _, a := range e.Accesses {
		if p.paths.Match(e, a) {
			nearProduction = true
			if a.Changes() {
				found = append(found, files.At(a.Path))
			}
		}
	}
	for _, c := range e.Commands {
		switch {
		case !slices.ContainsFunc(c.Argv, func(arg string) bool { return slices.Contains(changingVerbs[c.Program], arg) }):
		case nearProduction || slices.ContainsFunc(c.Argv[1:], p.namesProduction):
			found = append(found, deploy.About(c.Program))
		case (c.Program == "kubectl" || c.Program == "helm") && !slices.ContainsFunc(c.Argv, setsContext):
			found = append(found, untargeted.About(c.Program))
		}
	}
	return found
}

// namesProduction finds "prod" in --context=eu-prod-1 but not in product.yaml.
func (p policy) namesProduction(arg string) bool {
	words := strings.FieldsFunc(strings.ToLower(arg), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(p.names, word) })
}

func setsContext(arg string) bool {
	flag, _, _ := strings.Cut(arg, "=")
	return flag == "--context" || flag == "--kube-context"
}
