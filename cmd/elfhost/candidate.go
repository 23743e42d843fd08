package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/elfhost/elfhost/internal/plugin/calls"
	"github.com/elfhost/elfhost/internal/policy"
)

// currentRules is the candidate that changes nothing.
const currentRules = "current"

const candidateHelp = "A candidate is a plugin, a .toml file in place of config.toml, or both with a comma between them."

// loadCandidate lays what name stands for over the rules in force, installing nothing. The caller calls release.
func loadCandidate(c *cli.Context, rules *policy.Generation, name string) (candidate calls.Candidate, release func(), err error) {
	candidate = calls.Candidate{Name: name, Rules: rules.Rules}
	parts, configFile := strings.Split(name, ","), ""
	if _, err := os.Stat(name); err == nil {
		parts = []string{name}
	}
	for _, part := range parts {
		switch isConfig := isConfigFile(part); {
		case part == currentRules:
		case isConfig && configFile == "":
			configFile = part
		case !isConfig && candidate.Module == nil:
			if candidate.Module, _, err = fetchPluginAt(c, part); err != nil {
				return candidate, nil, err
			} else if len(candidate.Module) == 0 {
				return candidate, nil, fmt.Errorf("%s is empty", part)
			}
		default:
			return candidate, nil, misuse(c, "a candidate has at most one plugin and one config")
		}
	}
	if configFile == "" {
		return candidate, func() {}, nil
	}
	under, err := rules.Under(c.Context, configFile)
	if err != nil {
		return candidate, nil, err
	}
	candidate.Rules = under.Rules
	return candidate, func() { _ = under.Close() }, nil
}

// isConfigFile also knows a copy such as config.toml.new.
func isConfigFile(name string) bool {
	name = strings.ToLower(filepath.Base(name))
	return strings.Contains(name, ".toml") && !strings.HasSuffix(name, ".wasm")
}
