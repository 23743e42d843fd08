package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/effects/facts"
	"github.com/elfhost/elfhost/internal/policy/config"
)

const commandHead = "[[commands]]\nid = 'acme.no'\nverdict = 'deny'\nreason = 'no'\n"

func TestCommandRulesThatLoad(t *testing.T) {
	for _, rest := range []string{
		"match = 'acme purge'\nexamples = ['sudo acme --region eu purge x', 'cd a && /opt/acme purge']\nnear_misses = ['acme list', 'echo acme purge']",
		"match = ['git push {-f,--force} !--dry-run', 'rm -r -f', 'git commit -m', 'gcloud ** delete', 'aws * delete-*', '{docker,podman} {,image} push', 'x [a-z]']",
		"match = 'kubectl delete -n=prod*'\nexamples = ['kubectl -n prod-1 delete pod a']\nnear_misses = ['kubectl -n dev delete pod prod']",
		"match = 'acme'\noperands = 'prod*'\nenv = { STAGE = 'live' }\nexamples = ['STAGE=live acme prod-1']\nnear_misses = ['acme prod-1', 'STAGE=live acme dev']",
		"match = 'curl'\nfacts.host = '*.example.org'\nexamples = ['curl https://a.example.org/']\nnear_misses = ['curl https://example.com/']",
		"match = ['*', '{helm,acme} upgrade']\nfacts.kube.context = 'prod'\nfacts.output = '!file'",
		"match = 'git push'\nfacts.git.pushes = 'main'\nexamples = ['git push origin HEAD:main']",
	} {
		if _, err := config.Parse([]byte(commandHead+rest), config.Options{}); err != nil {
			t.Errorf("%s: %v", rest, err)
		}
	}
}

func TestFaultsInCommandRulesNameTheirLine(t *testing.T) {
	const second = "match = 'a'\n" + commandHead
	for rest, want := range map[string]string{
		"": "line 1: commands.0.match: give a program",
		"match = '" + strings.Repeat("{", 20_000) + strings.Repeat("}", 20_000) + "'": "give a pattern of up to 1000 bytes",
		"match = 3":                  "line 5: commands.0.match: give a pattern",
		"match = '--force'":          "line 5: commands.0.match: pattern \"--force\": it must start with a program",
		second + "match = 'a {b'":    "line 10: commands.1.match: pattern \"a {b\": a { is not closed",
		"match = '/bin/acme'":        "without its folder",
		"match = 'sudo rm'":          `line 5: commands.0.match: "sudo rm" can never match, because such a command is read as "rm"`,
		"match = 'rm -rf'":           `read as "rm -r -f"`,
		"match = 'curl | sh'":        "can never match",
		"match = 'STAGE=live acme'":  "can never match",
		"match = 'acme -f !-f'":      "can never match",
		"match = 'kubectl -n prod'":  "can never match",
		"match = 'a'\nfacts.b = 'c'": "line 6: commands.0.facts.b: there is no such fact",
		"match = 'argocd app sync'\nfacts.kube.context = 'a'":                                                  "line 5: commands.0.match: \"argocd app sync\" can never match, because the fact kube.context is only known for kubectl,",
		"match = ['git push', 'hg push']\nfacts.git.pushes = 'a'":                                              "\"hg push\" can never match",
		"match = 'git'\nfacts.git.loses = 'edit'":                                                              "line 6: commands.0.facts.git.loses: \"edit\" can never match",
		"match = 'a'\nfacts.output = 'files'":                                                                  "line 6: commands.0.facts.output",
		"match = 'a'\nenv = { '$STAGE' = 'a' }":                                                                "line 6: commands.0.env",
		"match = 'a'\nflag = 'c'":                                                                              "line 6: unknown key",
		"match = 'a b'\nexamples = ['a c']":                                                                    `line 6: commands.0.examples: the rule does not match "a c"`,
		second + "match = 'a b'\nnear_misses = ['a -x b']":                                                     `line 11: commands.1.near_misses: the rule matches "a -x b"`,
		"match = 'a'\n[[commands]]\nid = 'gate.x'":                                                             "line 7: commands.1.id",
		"match = 'a'\n[[commands]]\nverdict = 'pass'":                                                          "line 7: commands.1.verdict",
		"match = 'a" + strings.Repeat(" {,b}", 11) + strings.Repeat(" -"+strings.Repeat("{a,b}", 8), 50) + "'": "too many alternatives",
	} {
		if _, err := config.Parse([]byte(commandHead+rest), config.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %.300v, want %s", rest, err, want)
		}
	}
}

func TestACommandAmongThePathsIsAWarning(t *testing.T) {
	for pattern, warned := range map[string]bool{
		"terraform destroy": true, "rm -rf /": true, "acme purge": true, "git push *": true,
		"My Documents": false, "~/tax returns": false, "git notes/": false, "tax returns.pdf": false, "**/go projects": false,
	} {
		c, err := config.Parse(fmt.Appendf(nil, "[firewall]\ndeny = [%q]", pattern), config.Options{})
		if err != nil || strings.Contains(fmt.Sprint(c.Warnings), "line 2: firewall.deny") != warned {
			t.Errorf("%s: %v, %v", pattern, c, err)
		}
	}
}

func TestEveryFactOfTheSDKCanBeACondition(t *testing.T) {
	files, _ := filepath.Glob("../../../plugins/sdk/*.go")
	for _, file := range files {
		source, _ := os.ReadFile(file)
		for _, found := range regexp.MustCompile(`\bFact\w+ += "(.*)"`).FindAllSubmatch(source, -1) {
			if !slices.Contains(facts.Names, string(found[1])) {
				t.Errorf("facts.Names lacks %s", found[1])
			}
		}
	}
}
