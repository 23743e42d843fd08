package docs_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/builtin"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func TestRulesPageListsTheBuiltInRules(t *testing.T) {
	page, err := os.ReadFile("rules.md")
	gatetest.Must(t, err)
	plugin, err := host.Load(t.Context(), builtin.FirewallRules, host.Options{CacheDir: wasmtest.CacheDir()})
	gatetest.Must(t, err)
	var declared []string
	for _, rule := range plugin.Description().Rules {
		declared = append(declared, fmt.Sprintf("`%s` | %s", rule.ID, rule.Verdict))
	}
	gatetest.Must(t, plugin.Close())

	listed := regexp.MustCompile("`[a-z.-]+` \\| (ask|deny)").FindAllString(string(page), -1)
	slices.Sort(listed)
	slices.Sort(declared)
	if !slices.Equal(listed, declared) {
		t.Errorf("the page lists\n%q\nand the plugin declares\n%q", listed, declared)
	}
}
