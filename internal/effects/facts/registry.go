package facts

import (
	"cmp"
	"strings"

	"github.com/buger/jsonparser"

	"github.com/elfhost/elfhost/internal/effects/command"
	"github.com/elfhost/elfhost/internal/effects/disk"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxSettingsBytes bounds a file of settings that is read for a fact.
const maxSettingsBytes = 1 << 20

// publishers are the commands that upload to a registry, each with where that is unless they are told otherwise.
var publishers = []struct {
	match    string
	registry func(*report.Report, command.Subject) string
}{
	{"{npm,pnpm,bun,yarn,yarn npm} {publish,unpublish,deprecate}", npmRegistry},
	{"cargo {publish,yank}", always("crates.io")},
	{"gem {push,yank}", always("rubygems.org")},
	{"{twine upload,poetry publish,uv publish}", always("upload.pypi.org")},
	{"{docker,podman} {,image} push", imageRegistry},
}

var publishing = func() *sdk.CommandMatcher {
	rules := make([]sdk.CommandRule, len(publishers))
	for i, publisher := range publishers {
		rules[i].Match = []string{publisher.match}
	}
	return sdk.MustCommandMatcher(rules...)
}()

func inspectPublish(e *command.Evaluator, s command.Subject) {
	for _, hit := range publishing.AppendHits(nil, &s.Command) {
		named, given := s.Command.Flag("--registry", "--repository-url", "--repository", "-r", "--publish-url", "--index", "--host")
		address := cmp.Or(named, publishers[hit].registry(e.Report, s))
		if _, rest, isURL := strings.Cut(address, "://"); isURL || !given {
			s.Contacts(cmp.Or(rest, address))
		} else { // a name that the tool's own settings give an address
			s.Fact(sdk.FactHost, sdk.Undetermined)
		}
	}
}

func always(host string) func(*report.Report, command.Subject) string {
	return func(*report.Report, command.Subject) string { return host }
}

func npmRegistry(r *report.Report, s command.Subject) string {
	manifest := readSettings(r, disk.Child(s.Call.Place.Dir, "package.json"))
	name, _ := jsonparser.GetString([]byte(manifest), "name")
	configured, _ := jsonparser.GetString([]byte(manifest), "publishConfig", "registry")
	scope, _, _ := strings.Cut(name, "/")
	settings := readSettings(r, disk.Child(s.Call.Place.Dir, ".npmrc")) + "\n" + readSettings(r, disk.Child(r.Effects.Home, ".npmrc"))
	return cmp.Or(configured, setting(settings, scope+":registry"), s.Command.Env["NPM_CONFIG_REGISTRY"], s.Command.Env["npm_config_registry"],
		setting(settings, "registry"), "registry.npmjs.org")
}

// imageRegistry returns the first part of an image's name, if that is a host.
func imageRegistry(_ *report.Report, s command.Subject) string {
	if words := s.Command.Operands; len(words) > 0 {
		if host, _, more := strings.Cut(words[len(words)-1], "/"); more && (strings.ContainsAny(host, ".:$") || host == "localhost") {
			return host
		}
	}
	return "docker.io"
}

// readSettings returns a small file's text, or nothing.
func readSettings(r *report.Report, name string) string {
	resolved, _, _ := r.Disk.Resolve(name, true)
	content, _ := r.Disk.ReadFile(resolved, maxSettingsBytes)
	return content
}

// setting returns the first value of a key among lines of key=value.
func setting(lines, key string) string {
	for line := range strings.Lines(lines) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
