package policy

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/policy/judge"
)

func (s *Store) recordPlugins(before, after []judge.PluginInfo) {
	for _, old := range before {
		if !slices.ContainsFunc(after, func(p judge.PluginInfo) bool { return p.Name == old.Name && p.State == old.State }) {
			s.recordPlugin(audit.PluginRemoved, "removed", old)
		}
	}
	for _, plugin := range after {
		if !slices.Contains(before, plugin) {
			s.recordPlugin(audit.PluginLoaded, "loaded", plugin)
		}
	}
}

func (s *Store) recordPlugin(kind audit.Type, verb string, p judge.PluginInfo) {
	s.options.Logger.Info("plugin "+verb, "name", p.Name, "version", p.Version, "state", p.State, "digest", p.Digest)
	s.options.Audit.Record(audit.Event{
		Type: kind, Message: fmt.Sprintf("%s %s %s (%s)", verb, p.Name, p.Version, p.State),
		Details: map[string]string{
			"plugin": p.Name, "version": p.Version, "state": p.State, "digest": p.Digest, "source": p.Source, "signer": p.Signer,
		},
	})
}

func (s *Store) recordConfig(c *config.Config) {
	var before []byte
	if s.current != nil {
		before = s.current.Config.Text
	}
	if bytes.Equal(before, c.Text) {
		return
	}
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(c.Text))
	s.options.Logger.Info("config loaded", "digest", digest)
	s.options.Audit.Record(audit.Event{Type: audit.ConfigLoaded, Message: "loaded " + configFile, Details: map[string]string{"digest": digest}})
}

// recordSystem records that the system folder came, went or has other settings.
func (s *Store) recordSystem(g *Generation) {
	digest := func(g *Generation) string {
		if g == nil || g.floor == nil {
			return ""
		}
		return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(g.floor.Settings)))
	}
	if digest(g) == digest(s.current) {
		return
	}
	message := "loaded the system folder " + g.System
	if g.floor == nil {
		message = "the system folder " + s.current.System + " is gone"
	}
	s.options.Logger.Info(message, "digest", digest(g))
	s.options.Audit.Record(audit.Event{Type: audit.ConfigLoaded, Message: message, Details: map[string]string{"digest": digest(g), "source": "system"}})
}

func (s *Store) recordProblems(before, after []Problem) {
	for _, problem := range after {
		if slices.Contains(before, problem) {
			continue
		}
		kind := audit.PluginRejected
		if problem.File == configFile || problem.File == string(s.options.systemFolder().dir) || filepath.Base(problem.File) == config.ProjectFile {
			kind = audit.ConfigRejected
		}
		s.options.Logger.Error("not put in force", "file", problem.File, "cause", problem.Cause, "last_good_kept", problem.LastGood)
		s.options.Audit.Record(audit.Event{
			Type: kind, Severity: audit.Warn, Message: problem.Error(),
			Details: map[string]string{"source": problem.File, "digest": problem.Digest},
		})
	}
}
