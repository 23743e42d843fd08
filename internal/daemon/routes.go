package daemon

import (
	"net/http"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/internal/daemon/client/socket"
	"github.com/elfhost/elfhost/internal/policy/config"
)

// route is one operation of the API, and the right that it takes.
type route struct {
	pattern string
	right   config.Right
	// handle returns an error only if it has written nothing.
	handle func(http.ResponseWriter, *http.Request) error
}

// anybody is the right that every caller has.
const anybody config.Right = ""

func (s *Server) routes() []route {
	return slices.Concat(s.checkRoutes(), s.operatorRoutes())
}

func (s *Server) newMux() *http.ServeMux {
	mux, room := http.NewServeMux(), semaphore.NewWeighted(maxInFlight)
	for _, route := range s.routes() {
		mux.HandleFunc(route.pattern, limitInFlight(room, func(w http.ResponseWriter, r *http.Request) {
			err := callerOf(r).permit(route.right)
			if err == nil {
				err = route.handle(w, r)
			}
			if err != nil {
				writeError(w, err)
			}
		}))
	}
	return mux
}

// handler serves the API to the callers that identify tells apart.
func (s *Server) handler(identify func(*http.Request) caller) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who := identify(r)
		if who.local && s.OnDemand && s.build.ReplacedBy(r.Header.Get(socket.HeaderBuild)) {
			s.stop()
			writeError(w, api.Errorf(socket.StatusUpgrading, "the daemon is making way for a newer build"))
			return
		}
		s.mux.ServeHTTP(w, withCaller(r, who))
	})
}

func writeError(w http.ResponseWriter, err error) {
	failure := asAPIError(err)
	if failure.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeStatus(w, failure.Status, failure)
}
