package daemon

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/elfhost/elfhost/internal/approve/console"
	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/undo"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// consoleAPI is all that a logged-in page can do. Answering a request is the only change among it.
func (s *Server) consoleAPI() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /api/pending":       s.handleConsoleWatch,
		"POST /api/pending/{id}": s.handleConsoleAnswer,
		"GET /api/audit":         s.withLog(s.handleConsoleAudit),
		"GET /api/record":        s.withLog(s.handleConsoleRecord),
		"GET /api/chart":         s.withLog(s.handleConsoleChart),
		"GET /api/status":        s.handleStatus,
		"GET /api/shadows":       s.withLog(s.handleShadows),
		"POST /api/try":          s.handleConsoleTry,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, withCaller(r, caller{name: console.Actor})); err != nil {
				writeError(w, err)
			}
		})
	}
	return mux
}

func (s *Server) handleConsoleWatch(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := s.streamContext(r)
	defer cancel()
	console.ServeFeed(ctx, w, r, s.gate.Permissions(), s.gate.Roles())
	return nil
}

// handleConsoleAnswer replies with the result. A yes to a card that is out of date gets the new card instead.
func (s *Server) handleConsoleAnswer(w http.ResponseWriter, r *http.Request) error {
	var answer console.Answer
	if err := readJSON(r, &answer); err != nil {
		return err
	}
	id, pending := r.PathValue("id"), s.gate.Permissions().Pending()
	if i := slices.IndexFunc(pending, func(p permission.Pending) bool { return p.ID == id }); i >= 0 && answer.Behavior != permission.Deny {
		if current := console.NewUpdate(permission.Change{Pending: pending[i]}, s.gate.Roles()); current.Card.Version != answer.Version {
			return writeJSON(w, current)
		}
	}
	result, err := s.resolve(r, answer.Answer)
	if err != nil {
		return err
	}
	return writeJSON(w, console.Update{ID: id, Result: &result})
}

func (s *Server) handleConsoleAudit(ctx context.Context, w http.ResponseWriter, params url.Values) error {
	q, err := api.ParseAuditQuery(params, time.Now())
	if err != nil {
		return api.Errorf(http.StatusBadRequest, "%v", err)
	}
	return writeJSON(w, console.ReadPage(ctx, s.gate.Log(), q))
}

func (s *Server) handleConsoleRecord(ctx context.Context, w http.ResponseWriter, params url.Values) error {
	detail, err := console.ReadDetail(ctx, s.gate.Log(), params.Get("seq"), s.config(), func(id int64) bool {
		return slices.ContainsFunc(s.currentCopies(), func(copies undo.Entry) bool { return copies.ID == id })
	})
	if err != nil {
		return api.Errorf(http.StatusNotFound, "%v", err)
	}
	return writeJSON(w, detail)
}

func (s *Server) handleConsoleChart(ctx context.Context, w http.ResponseWriter, params url.Values) error {
	east, _ := strconv.ParseInt(params.Get("east"), 10, 18) // the page's zone, in seconds; without one, UTC
	params.Del("east")
	q, err := api.ParseAuditQuery(params, time.Now())
	if err != nil {
		return api.Errorf(http.StatusBadRequest, "%v", err)
	}
	return writeJSON(w, console.ReadChart(ctx, s.gate.Log(), q, time.Now().In(time.FixedZone("", int(east)))))
}

// handleConsoleTry is the firewall alone: it reaches no model, person, shadow plugin or log.
func (s *Server) handleConsoleTry(w http.ResponseWriter, r *http.Request) error {
	var call sdk.Call
	if err := readJSON(r, &call); err != nil {
		return err
	}
	j, _ := s.gate.Policy().Judge(r.Context(), call)
	return writeJSON(w, console.Trial{Finding: j.Foremost(), Observed: j.Observed, Explanation: j.Explain()})
}
