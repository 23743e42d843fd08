package main

import (
	"strings"
	"unicode"
)

var toolDelete = ask("cloud.tool", "by its name, this tool deletes hosted resources", askFirst)

// An MCP tool is known by the words in its own name and its server's.
var (
	destroying = strings.Fields("delete destroy drop terminate purge uninstall")
	hosted     = strings.Fields("kubectl kubernetes k8s helm terraform pulumi aws gcp gcloud azure " +
		"cluster namespace database collection bucket volume instance droplet stack zone repository repo")
	// replaceable things are made again by what owns them.
	replaceable = strings.Fields("pod pods job jobs")
)

// tool objects to an MCP tool whose name says that it destroys something hosted.
func (j *judgement) tool() {
	name, isMCP := strings.CutPrefix(j.e.Tool, "mcp__")
	if !isMCP {
		return
	}
	words := nameWords(name)
	if !containsAny(words, destroying) || !containsAny(words, hosted) {
		return
	}
	words = append(words, strings.ToLower(j.e.Arg("resourceType")), strings.ToLower(j.e.Arg("kind")))
	if !containsAny(words, replaceable) && j.e.Arg("dryRun") != "true" && j.e.Arg("dry_run") != "true" {
		j.add(toolDelete.About(j.e.Tool))
	}
}

// nameWords splits snake_case, kebab-case and camelCase.
func nameWords(name string) []string {
	var spaced strings.Builder
	for i, char := range name {
		if i > 0 && unicode.IsUpper(char) && unicode.IsLower(rune(name[i-1])) {
			spaced.WriteByte('_')
		}
		spaced.WriteRune(unicode.ToLower(char))
	}
	return strings.FieldsFunc(spaced.String(), func(char rune) bool { return char == '_' || char == '-' || char == '.' })
}
