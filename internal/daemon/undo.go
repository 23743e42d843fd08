package daemon

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/undo"
	"github.com/elfhost/elfhost/internal/policy/config"
)

const (
	// listedEdits is how many routine edits a short list has.
	listedEdits = 5
	// A call's record is written within recordDelay of its copies, and within recordSlack records of its turn.
	recordDelay = time.Minute
	recordSlack = 256
)

// expireCopies is the service that holds copies to their limits while no call does.
func (s *Server) expireCopies(ctx context.Context, c *config.Config, _ func(string, error)) error {
	for limits := c.Undo.Limits(); ; {
		s.copies.Trim(limits)
		select {
		case <-time.After(max(time.Second, min(time.Minute, limits.Age))):
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Server) handleCopies(w http.ResponseWriter, r *http.Request) error {
	entries := s.currentCopies()
	if r.URL.Query().Get("all") != "true" {
		entries = undo.WithFewEdits(entries, listedEdits)
	}
	return writeLines(w, false, func(yield func(api.Copies, error) bool) {
		var after uint64
		for _, entry := range slices.Backward(entries) {
			copies := s.describeCopies(r.Context(), entry, after)
			if !yield(copies, nil) {
				return
			} else if copies.Record != uint64(entry.ID) {
				after = max(copies.Record, recordSlack) - recordSlack
			}
		}
	})
}

func (s *Server) currentCopies() []undo.Entry {
	s.copies.Trim(s.config().Undo.Limits())
	return s.copies.List()
}

// describeCopies finds the copies' record, which got its number only after they were made.
func (s *Server) describeCopies(ctx context.Context, entry undo.Entry, after uint64) api.Copies {
	copies := api.Copies{Undo: entry.Undo, Record: uint64(entry.ID), Time: entry.Time.UTC(), Kind: entry.Kind, Where: entry.Where}
	record, found := s.findRecord(ctx, audit.Query{After: after, Since: entry.Time.Truncate(time.Millisecond), Brief: true}, func(r audit.Record) bool {
		return r.Undo != nil && r.Undo.ID == entry.ID || r.Time.Sub(entry.Time) > recordDelay
	})
	if found && record.Undo != nil && record.Undo.ID == entry.ID {
		copies.Record, copies.Call = record.Seq, cmp.Or(record.Tool, record.Message)
		if whole, _ := audit.Parse(record.Raw); whole.Effects != nil && len(whole.Effects.Commands) > 0 {
			copies.Call = cmp.Or(whole.Effects.Arg("command"), copies.Call)
		}
	}
	return copies
}

func (s *Server) findRecord(ctx context.Context, q audit.Query, wanted func(audit.Record) bool) (audit.Record, bool) {
	if log := s.gate.Log(); log != nil {
		for record, err := range log.List(ctx, q) {
			if err == nil && wanted(record) {
				return record, true
			}
		}
	}
	return audit.Record{}, false
}

// chosenCopies returns those that the request's path names: by "last", a record's number or their ID.
func (s *Server) chosenCopies(r *http.Request) (undo.Entry, error) {
	name, entries := r.PathValue("record"), s.currentCopies()
	if name == "last" {
		if entry, found := s.copies.Last(); found {
			return entry, nil
		}
		return undo.Entry{}, api.Errorf(http.StatusNotFound, "there is nothing to undo: no kept copy differs from its file")
	}
	number, err := strconv.ParseInt(name, 10, 64)
	if err != nil || number < 1 {
		return undo.Entry{}, api.Errorf(http.StatusBadRequest, "%q is neither last nor a record's number; `elfhost undo` lists the records", name)
	}
	id := number
	record, found := s.findRecord(r.Context(), audit.Query{After: uint64(number) - 1, Before: uint64(number) + 1, Brief: true}, func(audit.Record) bool { return true })
	if record.Undo != nil {
		id = record.Undo.ID
	}
	switch i := slices.IndexFunc(entries, func(e undo.Entry) bool { return e.ID == id }); {
	case i >= 0:
		return entries[i], nil
	case record.Undo != nil:
		return undo.Entry{}, api.Errorf(http.StatusGone, "record %d: %v", number, undo.ErrGone)
	case found:
		return undo.Entry{}, api.Errorf(http.StatusNotFound, "no copies were kept for record %d; %s", number, cmp.Or(record.Details["not_kept"], "`elfhost undo` lists those that have some"))
	}
	return undo.Entry{}, api.Errorf(http.StatusNotFound, "there is no record %d; `elfhost undo` lists the records", number)
}

func (s *Server) handlePlanRestore(w http.ResponseWriter, r *http.Request) error {
	entry, err := s.chosenCopies(r)
	if err != nil {
		return err
	}
	changes, err := s.copies.Plan(entry.ID)
	if err != nil {
		return err
	}
	return writeJSON(w, api.Restore{Copies: s.describeCopies(r.Context(), entry, 0), Changes: changes})
}

func (s *Server) handleRestore(w http.ResponseWriter, r *http.Request) error {
	entry, err := s.chosenCopies(r)
	if err != nil {
		return err
	}
	done := api.Restore{Copies: s.describeCopies(r.Context(), entry, 0)}
	changes, kept, err := s.copies.Restore(entry.ID, s.config().Undo.Limits())
	if err != nil {
		return api.Errorf(http.StatusConflict, "%v", err)
	}
	counts := undo.Count(changes)
	s.gate.Record(audit.Event{
		Type: audit.UndoRestored, Actor: callerOf(r).name, Undo: kept, Message: fmt.Sprint("elfhost undo ", done.Record),
		Details: map[string]string{
			"record": fmt.Sprint(done.Record), "where": entry.Where,
			"created": fmt.Sprint(counts[undo.Create]), "replaced": fmt.Sprint(counts[undo.Replace]), "skipped": fmt.Sprint(counts[undo.Skip]),
		},
	})
	for _, entry := range s.copies.List() {
		if kept != nil && entry.ID == kept.ID {
			done.Replaced = new(s.describeCopies(r.Context(), entry, 0))
		}
	}
	done.Changes = changes
	return writeJSON(w, done)
}

func (s *Server) handleForget(w http.ResponseWriter, r *http.Request) (err error) {
	var only undo.Entry
	if r.PathValue("record") != "all" {
		if only, err = s.chosenCopies(r); err != nil {
			return err
		}
	}
	count, err := s.copies.Forget(func(e undo.Entry) bool { return only.ID == 0 || e.ID == only.ID })
	if count > 0 {
		s.gate.Record(audit.Event{Type: audit.UndoForgotten, Actor: callerOf(r).name, Details: map[string]string{
			"record": r.PathValue("record"), "where": only.Where, "calls": strconv.Itoa(count),
		}})
	}
	if err != nil {
		return err
	}
	return writeJSON(w, api.Forgotten{Calls: count})
}
