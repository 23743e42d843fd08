package daemon

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"
)

func TestLargeRequestsTakeTurnsAndSmallOnesNeverWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const large = 10 << 20
		text, answer := strings.Repeat(" ", large), make(chan struct{})
		var read, refused atomic.Int64
		handler := limitInFlight(semaphore.NewWeighted(maxInFlight), func(_ http.ResponseWriter, r *http.Request) {
			if _, err := readBody(r); err == nil {
				read.Add(1)
				<-answer
			} else if asAPIError(err).Status == http.StatusServiceUnavailable {
				refused.Add(1)
			}
		})
		send := func(body io.Reader) {
			go handler(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", body))
		}
		expect := func(when string, wantRead, wantRefused int64) {
			t.Helper()
			if synctest.Wait(); read.Load() != wantRead || refused.Load() != wantRefused {
				t.Errorf("%s: %d were read and %d refused, want %d and %d", when, read.Load(), refused.Load(), wantRead, wantRefused)
			}
		}
		const fit = maxInFlight / large
		for range fit + 2 {
			send(strings.NewReader(text))
		}
		expect("at first", fit, 0)
		answer <- struct{}{}
		expect("after one answer", fit+1, 0)

		// A MultiReader hides the length, as chunks do.
		send(strings.NewReader(text[:smallBody]))
		send(io.MultiReader(strings.NewReader("{}")))
		send(io.MultiReader(strings.NewReader(text)))
		expect("with small ones", fit+3, 0)
		time.Sleep(roomTimeout)
		expect("at the limit", fit+3, 2)
		close(answer)
	})
}
