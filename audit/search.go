package audit

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/elfhost/elfhost/internal/text/redact"
)

// names reports whether a filter, which may be empty, selects a value. same decides unless the filter is loose.
func (q *Query) names(filter, value string, same func(filter, value string) bool) bool {
	filter, loose := q.unquote(filter)
	return filter == "" || same(filter, value) || loose && holdsAll(value, []string{filter})
}

func (q *Query) unquote(filter string) (bare string, loose bool) {
	if q.Loose && len(filter) > 2 && filter[0] == '"' && filter[len(filter)-1] == '"' {
		return filter[1 : len(filter)-1], false
	}
	return filter, q.Loose
}

func equal(filter, value string) bool { return filter == value }

func inGroup(filter, rule string) bool {
	return strings.HasPrefix(rule+".", strings.TrimSuffix(filter, ".*")+".")
}

func isFolder(filter, project string) bool {
	return project != "" && (path.Clean(filter) == project || path.Clean(filter) == path.Base(project))
}

// phrases returns what a record's text must hold.
func (q *Query) phrases() []string {
	text, loose := q.unquote(q.Text)
	if loose || text == "" {
		return strings.Fields(text)
	}
	return []string{text}
}

func holdsAll(text string, phrases []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, strings.ToLower(phrase)) })
}

// text is what a search reads: a record's words, without the names of its members or its hashes.
func (r *Record) text() string {
	parts := slices.AppendSeq([]string{r.Tool, r.Agent, r.User, r.Actor, r.Project, r.Message}, maps.Values(r.Details))
	if d := r.Decision; d != nil {
		parts = append(append(parts, d.Reason), r.Rules()...)
		for _, finding := range d.Findings {
			parts = append(parts, finding.Reason)
		}
	}
	if e := r.Effects; e != nil {
		parts = appendStrings(append(parts, e.Hosts...), redact.Decode[any](string(e.Args)))
		for _, access := range e.Accesses {
			parts = append(parts, access.Path)
		}
	}
	return strings.Join(parts, "\x00")
}

func appendStrings(found []string, value any) []string {
	switch value := value.(type) {
	case string:
		return append(found, value)
	case map[string]any:
		for _, member := range value {
			found = appendStrings(found, member)
		}
	case []any:
		for _, item := range value {
			found = appendStrings(found, item)
		}
	}
	return found
}
