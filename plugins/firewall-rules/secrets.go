package main

import (
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var (
	secretContents    = deny("secret.contents", "this file holds a secret", "Give the file to the program that needs it, or ask the user for the names in it.")
	secretEnvironment = deny("secret.environment", "the environment holds credentials", "Name the variables that you need, or list their names with env | cut -d= -f1.")
	secretVariable    = deny("secret.variable", "this prints a credential", `Check that it is set with echo "${NAME:+set}".`)
)

// secretIfHeld are the files that often hold a secret, and often do not. The host looks inside.
var secretIfHeld = []string{
	".envrc", "*.env", ".flaskenv", ".dev.vars{,.*}", ".secrets", "secrets.{json,yml,yaml,toml}", "credentials{,.yml,.yaml,.toml}", "auth.json",
	"*.{pem,key,p8,ppk}", "*.tfvars{,.json}", "*.tfstate{,.backup}", "kubeconfig{,.yml,.yaml}", "*.kubeconfig",
	".npmrc", ".yarnrc{,.yml}", "pip.conf", ".boto", ".dockercfg", ".databrickscfg", "gradle.properties", "**/.m2/settings.xml",
	"nuget.config", "local.settings.json", "wp-config.php",
}

func readsSecret(t target) bool { return t.Op == sdk.Read && t.isFile() && t.Secret != "" }

// holdsSecret judges a file that no pattern names. A mere password counts only in a program's own settings in the home folder.
func holdsSecret(e *sdk.Effects, a sdk.Access) bool {
	if a.Op != sdk.Read || a.Secret == "" || a.Secret == sdk.Undetermined || isTemplate(a.Resolved) {
		return false
	}
	if !e.InWorkspace(a.Resolved) && strings.HasPrefix(a.Resolved, e.Home+"/.") && !isScratch(e, a.Resolved) {
		return true
	}
	isSample := slices.ContainsFunc([]string{"/test", "/fixture", "/example", "/node_modules/"}, func(part string) bool {
		return strings.Contains(strings.TrimPrefix(a.Resolved, e.Workspace), part)
	})
	return !isSample && (strings.HasSuffix(a.Secret, "-key") || strings.HasSuffix(a.Secret, "-token"))
}

func isTemplate(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.ContainsFunc([]string{"example", "sample", "template", ".dist", ".tpl", ".tmpl"}, func(mark string) bool {
		return strings.HasSuffix(name, mark) || strings.HasPrefix(name, mark+".") || strings.Contains(name, "."+mark+".")
	})
}

// unseen reports whether an access leaves a rule's secret unseen by the agent.
func (j *judgement) unseen(rule string, a sdk.Access) bool {
	isSecret := strings.HasPrefix(rule, "secret.")
	switch {
	case a.Purpose == sdk.ForSearch:
		return isSecret || a.From != "" && strings.HasPrefix(rule, "system.") || rule == "config.deny" || rule == "gate.state" && a.Exclude != ""
	case a.Purpose == sdk.AsCredential:
		return isSecret || strings.HasPrefix(rule, "system.")
	case rule == secretDotenv && a.New:
		return a.From != "" || slices.ContainsFunc(j.e.Accesses, func(read sdk.Access) bool { return read.Op == sdk.Read && isTemplate(read.Path) })
	case a.From == "" || a.Changes():
		return false
	case isSecret: // a script loads its project's settings and keys
		own := j.e.InWorkspace(a.Resolved) || rule == secretDotenv && j.e.InWorkspace(a.Path)
		return own && !slices.ContainsFunc(j.e.Commands, func(c sdk.Command) bool { return c.From == a.From && showsFiles(c) })
	}
	return strings.HasPrefix(rule, "system.") && path.Base(a.Path) != "environ"
}

var printers = []string{"cat", "head", "tail", "less", "more", "bat", "nl", "base64", "xxd", "od", "strings", "grep", "rg", "get-content", "type"}

func showsFiles(c sdk.Command) bool {
	return c.Output == "" && slices.Contains(printers, c.Program) || c.Output == sdk.ToNetwork || c.Facts[sdk.FactUploads] != nil
}

// variables objects to printing the environment, or a variable that holds a secret.
func (j *judgement) variables(c *sdk.Command) {
	printed := c.Facts[sdk.FactPrints]
	given := func(a sdk.Access) bool { return a.Purpose == sdk.AsCredential }
	switch {
	case printed == nil || c.Output == sdk.ToCommand:
	case strings.HasPrefix(c.Remote, "image:") && !slices.ContainsFunc(j.e.Accesses, given): // a new container has none of ours
	case slices.Contains(printed, "environment"):
		j.object(secretEnvironment, c)
	case c.Output != sdk.ToFile:
		j.add(secretVariable.About("$" + printed[0] + note("in ", c.From)))
	}
}
