package otlp

import (
	"cmp"
	"fmt"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/text/plain"
)

// maxAttribute keeps an entry small once its body is left out.
const maxAttribute = 256

// object is a message in OTLP's JSON encoding, where 64-bit numbers are strings.
type object = map[string]any

var severityNumbers = map[audit.Severity]int{audit.Info: 9, audit.Warn: 13, audit.Critical: 17}

// attributes takes keys and values in turn, and leaves out those that are empty.
func attributes(pairs ...string) (list []object) {
	for i := 0; i < len(pairs); i += 2 {
		if value := pairs[i+1]; value != "" {
			list = append(list, object{"key": pairs[i], "value": object{"stringValue": plain.Shorten(value, maxAttribute)}})
		}
	}
	return list
}

// entry is r as a log record. Its body is the stored line, so that the chain can be verified from the copy.
func entry(r *audit.Record) object {
	decision := cmp.Or(r.Decision, &audit.Decision{})
	return object{
		"timeUnixNano": fmt.Sprint(r.Time.UnixNano()), "eventName": plain.Shorten("elfhost."+string(r.Type), maxAttribute),
		"severityNumber": severityNumbers[r.Severity], "severityText": plain.Shorten(string(r.Severity), maxAttribute),
		"body": object{"stringValue": string(r.Raw)},
		"attributes": append(attributes(
			"log.record.uid", r.Hash, "session.id", r.Session, "user.name", r.User, "elfhost.type", string(r.Type), "elfhost.agent", r.Agent,
			"elfhost.project", r.Project, "elfhost.tool", r.Tool, "elfhost.verdict", string(decision.Verdict), "elfhost.rule", decision.Rule,
		), object{"key": "elfhost.seq", "value": object{"intValue": fmt.Sprint(r.Seq)}}),
	}
}

// note stands in for a record that the collector refuses, whether for its size or its age.
func note(r *audit.Record) object {
	short := entry(r)
	short["timeUnixNano"] = fmt.Sprint(time.Now().UnixNano())
	short["body"] = object{"stringValue": fmt.Sprintf("the collector refused record %d, of %d bytes, from %s", r.Seq, len(r.Raw), r.Time.Format(time.RFC3339))}
	return short
}

func request(resource, entries []object) object {
	return object{"resourceLogs": []object{{
		"resource":  object{"attributes": resource},
		"scopeLogs": []object{{"scope": object{"name": "elfhost.audit"}, "logRecords": entries}},
	}}}
}
