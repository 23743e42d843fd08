package api

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Verification is the outcome of checking the audit log.
type Verification struct {
	OK bool `json:"ok"`
	audit.Report
	Broken *audit.BrokenError `json:"broken,omitempty"`
}

// NewVerification makes an outcome of a broken chain. Any other error stays one.
func NewVerification(report audit.Report, err error) (Verification, error) {
	if broken, ok := errors.AsType[*audit.BrokenError](err); ok {
		return Verification{Report: report, Broken: broken}, nil
	}
	return Verification{OK: err == nil, Report: report}, err
}

// CheckHead refuses a head hash that was mistyped, which would otherwise look like a truncated log.
func CheckHead(head string) error {
	if sum, err := hex.DecodeString(head); err != nil || len(sum) != sha256.Size {
		return fmt.Errorf("%q is no head hash: give the 64 hex digits that an earlier verification printed", head)
	}
	return nil
}

// AuditParams is the reverse of [ParseAuditQuery].
func AuditParams(q audit.Query) url.Values {
	params := url.Values{}
	add := func(name string, value any, given bool) {
		if given {
			params.Add(name, fmt.Sprint(value))
		}
	}
	for _, t := range q.Types {
		add("type", t, true)
	}
	for _, t := range q.Except {
		add("except", t, true)
	}
	for _, s := range q.Severities {
		add("severity", s, true)
	}
	for name, value := range textFilters(&q) {
		add(name, *value, *value != "")
	}
	add("loose", q.Loose, q.Loose)
	add("handled", q.Handled, q.Handled != "")
	add("verdict", q.Verdict, q.Verdict != "")
	add("since", q.Since.Format(time.RFC3339Nano), !q.Since.IsZero())
	add("until", q.Until.Format(time.RFC3339Nano), !q.Until.IsZero())
	add("after", q.After, q.After > 0)
	add("before", q.Before, q.Before > 0)
	add("tail", q.Tail, q.Tail > 0)
	add("limit", q.Limit, q.Limit > 0)
	add("newest", q.Newest, q.Newest)
	return params
}

// ParseAuditQuery reads the filters of GET /v1/audit. Lengths of time count back from now.
func ParseAuditQuery(params url.Values, now time.Time) (q audit.Query, err error) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		for _, value := range params[name] {
			if err := setFilter(&q, name, value, now); err != nil {
				return q, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return q, nil
}

// textFilters are the parameters that take any text.
func textFilters(q *audit.Query) map[string]*string {
	return map[string]*string{"session": &q.Session, "tool": &q.Tool, "agent": &q.Agent, "rule": &q.Rule, "project": &q.Project, "text": &q.Text}
}

func setFilter(q *audit.Query, name, value string, now time.Time) (err error) {
	if value == "" { // Most likely an unset variable, which must not select everything.
		return errors.New("the value is empty")
	}
	if field := textFilters(q)[name]; field != nil {
		*field = value
		return nil
	}
	switch name {
	case "type":
		q.Types = append(q.Types, splitList[audit.Type](value)...)
	case "severity":
		q.Severities = append(q.Severities, splitList[audit.Severity](value)...)
		err = among(q.Severities, audit.Info, audit.Warn, audit.Critical)
	case "except":
		q.Except = append(q.Except, splitList[audit.Type](value)...)
	case "loose":
		q.Loose, err = value == "true", among([]string{value}, "true", "false")
	case "handled":
		q.Handled = audit.Handling(value)
		err = among([]audit.Handling{q.Handled}, audit.Passed, audit.Observed, audit.Asked, audit.Denied)
	case "verdict":
		q.Verdict = sdk.Verdict(value)
		err = among([]sdk.Verdict{q.Verdict}, sdk.Pass, sdk.Advise, sdk.Ask, sdk.Deny)
	case "since":
		q.Since, err = parseTime(value, now)
	case "until":
		q.Until, err = parseTime(value, now)
	case "after":
		q.After, err = parseNumber[uint64](value, 0)
	case "before":
		q.Before, err = parseNumber[uint64](value, 1)
	case "tail":
		q.Tail, err = parseNumber[int](value, 1)
	case "limit":
		q.Limit, err = parseNumber[int](value, 1)
	case "newest":
		q.Newest, err = value == "true", among([]string{value}, "true", "false")
	default:
		err = errors.New("there is no such filter")
	}
	return err
}

func splitList[S ~string](list string) (items []S) {
	for item := range strings.SplitSeq(list, ",") {
		items = append(items, S(strings.TrimSpace(item)))
	}
	return items
}

func among[S ~string](values []S, choices ...S) error {
	for _, value := range values {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("%q is none of %v", value, choices)
		}
	}
	return nil
}

func parseNumber[N int | uint64](text string, least N) (N, error) {
	number, err := strconv.ParseUint(text, 10, strconv.IntSize-1)
	if err != nil || N(number) < least {
		return 0, fmt.Errorf("%q is no whole number from %d up", text, least)
	}
	return N(number), nil
}

// parseTime reads a time without a zone as being in that of now.
func parseTime(text string, now time.Time) (time.Time, error) {
	var ago config.Duration
	if ago.UnmarshalText([]byte(text)) == nil {
		return now.Add(-ago.Duration), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf(`%q is no time: write "15m", "7d", "2030-01-02", "2030-01-02 15:04" or RFC 3339`, text)
}
