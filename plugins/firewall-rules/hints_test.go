package main

import (
	"strings"
	"testing"

	analyser "github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/effects/disk"
)

func TestFollowingASearchsHintPasses(t *testing.T) {
	p, fixture := plugin(t, nil), disk.NewFixture(nil, nil)
	for _, name := range []string{".env", "web/.env.local", "keys/.aws/config", "keys/id_rsa", "src/a.go"} {
		fixture.Write(workspace+"/"+name, "KEY=1\n")
	}
	options := analyser.Options{Home: home, Watch: p.Watch, Disk: fixture}
	// In each, HINT is where a reader of the hint would put it.
	for _, call := range []string{
		"grep -r KEY . HINT", "rg --hidden KEY HINT", "git grep --no-index KEY . HINT", "tar czf a.tgz HINT .", "zip -r a.zip . HINT", "rsync -a . /tmp/b HINT",
		"find . -type f HINT -exec cat {} +", `Grep {"pattern": "KEY", "a": 1HINT}`, `Grep {"pattern": "KEY", "glob": "*"HINT}`,
	} {
		found := p.Check(analyse(t, call, strings.Replace(call, "HINT", "", 1), options))
		if len(found) < 2 {
			t.Fatalf("%s: the findings are %v", call, found)
		}
		_, change, _ := strings.Cut(strings.TrimSuffix(found[0].Hint, " before the names of the files"), ": ")
		verb, change, _ := strings.Cut(change, " ")
		if verb == "set" {
			call, change = strings.Replace(call, `, "glob": "*"`, "", 1), ", "+change
		}
		if found := p.Check(analyse(t, call, strings.Replace(call, "HINT", change, 1), options)); len(found) > 0 {
			t.Errorf("%s with %s: the findings are %v", call, change, found)
		}
	}
}
