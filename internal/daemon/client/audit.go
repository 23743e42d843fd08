package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
)

// AuditLog reads the daemon's log. Its methods are those of [audit.Log].
type AuditLog struct{ client Client }

// Audit returns the daemon's log.
func (c Client) Audit() AuditLog { return AuditLog{c} }

// List streams the records that q selects. A stream that is cut short ends with an error.
func (l AuditLog) List(ctx context.Context, q audit.Query) iter.Seq2[audit.Record, error] {
	return l.records(ctx, "/v1/audit", q)
}

// Follow lists, and then waits for further records.
func (l AuditLog) Follow(ctx context.Context, q audit.Query) iter.Seq2[audit.Record, error] {
	return l.records(ctx, "/v1/audit/follow", q)
}

func (l AuditLog) records(ctx context.Context, path string, q audit.Query) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		for line, err := range Lines[jsontext.Value](ctx, l.client, path+"?"+api.AuditParams(q).Encode()) {
			var record audit.Record
			if err == nil {
				record, err = audit.Parse(line)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// Verify has the daemon check the chain, and that it holds head unless that is empty.
func (l AuditLog) Verify(ctx context.Context, head string) (audit.Report, error) {
	path := "/v1/audit/verify"
	if head != "" {
		path += "?head=" + url.QueryEscape(head)
	}
	var outcome api.Verification
	if err := l.client.Do(ctx, http.MethodGet, path, nil, &outcome); err != nil || outcome.Broken == nil {
		return outcome.Report, err
	}
	return outcome.Report, outcome.Broken
}
