package mcp

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"
)

// FuzzFraming holds the proxy against a careless server, which splits lines at carriage returns,
// ignores the case of keys and takes the last of two. It must never find a denied call.
func FuzzFraming(f *testing.F) {
	for _, seed := range []string{
		call(1, "secret"), call(1, "ok") + "\r\n" + cancellation("1"), "\uFEFF" + ping, "[" + call(1, "secret") + "]",
		`{"a":` + "\r" + call(1, "secret") + "\r}", `{"id":1,"method":"tools/call","params":{"name":"ok","NAME":"secret"}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		run(t, func(r *rig) {
			_, _ = io.WriteString(r.client, input)
			_ = r.client.Close()
			time.Sleep(time.Hour)
			<-r.done
			for line := range strings.SplitSeq(strings.Join(r.toServer.take(), "\r"), "\r") {
				var m struct {
					Method string
					Params struct{ Name string }
				}
				_ = json.Unmarshal([]byte(line), &m)
				if line != "" && !json.Valid([]byte(line)) || m.Method == methodCall && strings.Contains(m.Params.Name, "secret") {
					r.t.Errorf("the server got %q", line)
				}
			}
			for _, line := range r.toClient.take() {
				if !json.Valid([]byte(line)) {
					r.t.Errorf("the client got %q", line)
				}
			}
		})
	})
}
