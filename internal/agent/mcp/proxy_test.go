package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/effects"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// recorder keeps the lines written to it.
type recorder struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (r *recorder) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.Write(data)
}

func (r *recorder) take() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.text.Reset()
	return strings.FieldsFunc(r.text.String(), func(r rune) bool { return r == '\n' })
}

// judge denies what mentions "secret", and leaves the tool "slow" to a person, who is its channel.
type judge chan bool

func (person judge) Check(ctx context.Context, call sdk.Call) (bool, string) {
	if strings.Contains(fmt.Sprint(call.Tool, call.Cwd, call.Touches), "secret") {
		return false, "it is a secret"
	}
	if strings.Contains(fmt.Sprint(call.Tool, call.Input), "dated") {
		return true, "use the new one"
	}
	if !strings.HasSuffix(call.Tool, "__slow") {
		return true, ""
	}
	select {
	case answer := <-person:
		return answer, map[bool]string{false: "a person said no"}[answer]
	case <-ctx.Done():
		return true, "" // a yes that comes too late
	}
}

func testProxy(t testing.TB, checker judge, cwd string, args ...string) *proxy {
	t.Helper()
	analyser, err := effects.New(effects.Options{Home: "/home/dev"})
	if err != nil {
		t.Fatal(err)
	}
	return &proxy{name: "fs", check: checker.Check, folders: newFolders(analyser, args, cwd, "/home/dev", ""), logger: hclog.NewNullLogger()}
}

// rig is a running proxy, with the test as its client, its server and the person asked.
type rig struct {
	t                  *testing.T
	client, server     *io.PipeWriter
	toClient, toServer recorder
	person             judge
	done               chan struct{}
}

func run(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		fromClient, client := io.Pipe()
		fromServer, server := io.Pipe()
		r := &rig{t: t, client: client, server: server, person: make(judge), done: make(chan struct{})}
		proxy := testProxy(t, r.person, "/home/dev/project")
		go func() {
			defer close(r.done)
			proxy.serve(t.Context(), fromClient, &r.toClient, fromServer, &r.toServer, func() { _ = server.Close() })
		}()
		defer func() {
			_ = client.Close()
			<-r.done
		}()
		test(r)
	})
}

func (r *rig) send(lines ...string) {
	_, _ = io.WriteString(r.client, strings.Join(lines, "\n")+"\n")
	time.Sleep(2 * keepOrder)
}

func (r *rig) serverGot(want ...string) {
	r.t.Helper()
	synctest.Wait()
	if got := r.toServer.take(); !slices.Equal(got, want) {
		r.t.Errorf("the server got %.200q, want %.200q", got, want)
	}
}

// clientGot wants one line for each of want, holding it.
func (r *rig) clientGot(want ...string) {
	r.t.Helper()
	synctest.Wait()
	if got := r.toClient.take(); !slices.EqualFunc(got, want, strings.Contains) {
		r.t.Errorf("the client got %.300q, want %.300q", got, want)
	}
}

func call(id any, tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":%q}}`, id, tool)
}

func cancellation(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

const ping = `{"jsonrpc":"2.0","id":"p","method":"ping"}`

func TestMessagesPassUntouchedAndInOrder(t *testing.T) {
	run(t, func(r *rig) {
		lines := []string{
			`{"id":"probe","method":"server/discover","jsonrpc":"2.0","params":{"_meta":{"a":1.50}}}`,
			`{ "jsonrpc": "2.0", "id": 0, "method": "initialize", "future": "\u00e9<" }`,
			call("12345678901234567890", "first"), `{"jsonrpc":"2.0","id":0,"result":{}}`, call(2, "second"),
			`{"id":3,"method":"resources/read","params":{"uri":"db://secret"}}`,
			`{"id":5,"method":"resources/unsubscribe","params":{"uri":"file:///secret"}}`,
			`{"id":6,"method":"skills/get","params":{"uri":"skill://secret/SKILL.md"}}`,
			`{"id":4,"method":"vendor/thing","params":[1]}`, cancellation("2"),
		}
		r.send(lines...)
		r.serverGot(lines...)
		_, _ = io.WriteString(r.server, "not even JSON\n"+ping+"\n")
		r.clientGot("not even JSON", ping)
	})
}

func TestDenials(t *testing.T) {
	run(t, func(r *rig) {
		r.send(call(`"a"`, "secret"), `{"id":7,"method":"resources/read","params":{"uri":"file:///home/dev/%73ecret"}}`,
			`{"id":8,"method":"Tools\/Call","params":{"name":"secret"}}`)
		r.clientGot(
			`{"id":"a","jsonrpc":"2.0","result":{"content":[{"text":"it is a secret","type":"text"}],"isError":true,"resultType":"complete"}}`,
			`"contents":[{"mimeType":"text/plain","text":"it is a secret","uri":"elfhost:denied"}],"isError":true,"resultType":"complete","ttlMs":0}`,
			`"isError":true`)
		r.serverGot()
	})
}

func TestDenialIsAnErrorWhereNoResultCanHoldIt(t *testing.T) {
	for _, request := range []string{
		`"tools/call","params":{"name":"secret","task":{"ttl":60000}}`,
		`"tools/call","params":{"name":"secret","task":{}}`,
		`"resources/directory/read","params":{"uri":"file:///home/dev/secret","cursor":"2"}`,
		`"resources/subscribe","params":{"uri":"file:///home/dev/secret"}`,
		`"vendor/fetch","params":{"uri":"/home/dev/secret"}`,
	} {
		run(t, func(r *rig) {
			line := `{"id":1,"method":` + request + `}`
			r.send(line)
			r.clientGot(`{"error":{"code":403,"message":"it is a secret"},"id":1,"jsonrpc":"2.0"}`)
			r.serverGot()
			line = strings.ReplaceAll(line, "secret", "public")
			r.send(line)
			r.serverGot(line)
		})
	}
}

func TestRefusals(t *testing.T) {
	const head = `{"id":1,"method":"tools/call","params":`
	for _, test := range []struct{ line, cause, id string }{
		{"[" + call(1, "ok") + "]", "batches", ""},
		{"hello", "malformed JSON", ""},
		{ping + call(1, "secret"), "malformed JSON", ""},
		{`{"x":` + "\r" + call(1, "secret") + "\r}", "carriage return", ""},
		{`{"id":1,"method":"ping","method":"tools/call"}`, "duplicate key", "1"},
		{`{"id":1,"method":"ping","Method":"tools/call"}`, "must be spelled", "1"},
		{`{"id":1,"method":["tools/call"]}`, "must be a string", ""},
		{`{"id":1,"result":{"a":1,"a":2}}`, "duplicate key", ""},
		{head + `{"name":"ok","arguments":{"path":"a","p\u0061th":"b"}}}`, "duplicate key", "1"},
		{head + `{"name":"ok","arguments":{"path":"a","Path":"b"}}}`, "letter case", "1"},
		{head + `{"name":"ok","Name":"secret"}}`, "must be spelled", "1"},
		{head + `{"name":"ok","argumentſ":{}}}`, "must be spelled", "1"},
		{head + `{"name":"ok","arguments":"{}"}}`, "must be an object", "1"},
		{head + "{\"name\":\"\xff\"}}", "UTF-8", "1"},
		{head + `{}}`, "tool's name", "1"},
		{`{"id":1,"method":"tools/call"}`, "params", "1"},
		{`{"id":1,"method":"skills/get","params":{"URI":"file:///secret"}}`, "must be spelled", "1"},
		{call("null", "ok"), "string or a number", ""},
	} {
		run(t, func(r *rig) {
			r.send(test.line, ping)
			r.serverGot(ping)
			got := strings.Join(r.toClient.take(), "\n")
			end := `"},"jsonrpc":"2.0"}`
			if test.id != "" {
				end = `"},"id":` + test.id + `,"jsonrpc":"2.0"}`
			}
			if !strings.Contains(got, test.cause) || !strings.HasSuffix(got, end) {
				t.Errorf("%q: got %s, want %q for the id %s", test.line, got, test.cause, test.id)
			}
		})
	}
}

func TestCallWithoutIDIsDropped(t *testing.T) {
	run(t, func(r *rig) {
		r.send(`{"method":"tools/call","params":{"name":"ok"}}`)
		r.serverGot()
		r.clientGot()
	})
}

func TestServesWhileAPersonThinks(t *testing.T) {
	run(t, func(r *rig) {
		slow := `{"id":1,"method":"tools/call","params":{"name":"slow","_meta":{"progressToken":"t"}}}`
		r.send(slow, ping, call(2, "ok"))
		r.serverGot(ping, call(2, "ok"))
		time.Sleep(2 * progressEvery)
		r.clientGot(`"progress":0.000001,"progressToken":"t"`, `"progress":0.000002,"progressToken":"t"`)
		r.send(call(1, "ok"))
		r.clientGot("still waiting")
		r.person <- true
		r.serverGot(slow)

		r.send(call(3, "slow"))
		time.Sleep(time.Hour)
		r.person <- false
		r.clientGot("a person said no")
		r.serverGot()
	})
}

func TestCancellation(t *testing.T) {
	run(t, func(r *rig) {
		r.send(call(`"1"`, "slow"), cancellation("1"))
		r.serverGot(cancellation("1"))
		r.send(cancellation(`"\u0031"`))
		r.serverGot()
		r.clientGot()
		r.send(call(`"1"`, "ok"))
		r.serverGot(call(`"1"`, "ok"))
	})
}

func TestRootsThatArriveDuringAWaitAreJudged(t *testing.T) {
	root := makeTree(t, "secret/notes") + "/secret"
	run(t, func(r *rig) {
		roots := fmt.Sprintf(`{"id":0,"result":{"roots":[{"uri":%q}]}}`, "file://"+root)
		r.send(`{"id":1,"method":"tools/call","params":{"name":"slow","arguments":{"path":"./notes"}}}`, roots)
		r.person <- true
		r.serverGot(roots)
		r.clientGot("it is a secret")
	})
}

func TestWaitingIsBounded(t *testing.T) {
	run(t, func(r *rig) {
		for id := range maxWaiting {
			r.send(call(id, "slow"))
		}
		r.clientGot()
		r.send(call(maxWaiting, "slow"))
		r.clientGot("try again later")
	})
}

func TestClientHangsUp(t *testing.T) {
	run(t, func(r *rig) {
		r.send(call(1, "slow"))
		r.send(call(2, "slow"))
		_ = r.client.Close()
		time.Sleep(lastDecisions / 2)
		r.person <- true
		<-r.done
		r.serverGot(call(1, "slow"))
		r.clientGot("closed before there was a decision")
	})
}

func TestServerDiesMidLine(t *testing.T) {
	run(t, func(r *rig) {
		r.send(call(1, "slow"))
		_, _ = io.WriteString(r.server, `{"id":`)
		_ = r.server.Close()
		<-r.done
		r.clientGot(`{"id":`, "closed before there was a decision")
		r.serverGot()
	})
}

func TestLongLines(t *testing.T) {
	run(t, func(r *rig) {
		padded := func(size int) string { return `{"a":"` + strings.Repeat("x", size-len(`{"a":""}`)) + `"}` }
		size := strictjson.MaxBytes
		if testing.Short() {
			size = 1 << 20
		} else {
			r.send(padded(size + 1))
			r.clientGot("longer than")
		}
		r.send(padded(size))
		r.serverGot(padded(size))

		answer := padded(size + 1)
		_, _ = io.WriteString(r.server, answer+"\n")
		r.clientGot(answer)
	})
}

func TestRefusalOfALongLineHasItsID(t *testing.T) {
	if testing.Short() {
		t.Skip("sends 64 MiB")
	}
	run(t, func(r *rig) {
		params := `"params":{"id":1,"text":"\"}],\\","more":["` + strings.Repeat("x", strictjson.MaxBytes) + `"]}`
		r.send(`{"id":"first","method":"tools/call",`+params+`}`, `{"method":"tools/call",`+params+`,"id":9}`, `{"method":"ping"}`)
		r.clientGot(`32 MiB"},"id":"first"`, `32 MiB"},"id":9`)
		r.serverGot(`{"method":"ping"}`)
	})
}
