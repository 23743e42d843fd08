package mcp

import (
	"io"
	"strings"
	"testing"
)

func TestAdviceJoinsItsOwnResult(t *testing.T) {
	run(t, func(r *rig) {
		read := `{"jsonrpc":"2.0","id":"r","method":"resources/read","params":{"uri":"db://dated"}}`
		requests := []string{call(1, "dated"), call(2, "new"), read, call(3, "dated"), call(4, "dated")}
		r.send(requests...)
		r.serverGot(requests...)

		long := strings.Repeat("x", 200<<10)
		for _, step := range [][2]string{
			{`{"id":1,"method":"roots/list"}`}, // the server's own request, under the same ID
			{`not JSON`},
			{`{"id":2, "result":{"content":[]}}`},
			{
				`{"id":1,"result":{"content":[{"type":"text","text":"` + long + `"}],"n":12345678901234567890}}`,
				`{"id":1,"result":{"content":[{"type":"text","text":"` + long + `"},{"text":"use the new one","type":"text"}],"n":12345678901234567890}}`,
			},
			{`{"id":1,"result":{"content":[]}}`},
			{`{"id":"r","result":{"contents":[]}}`, `"contents":[{"mimeType":"text/plain","text":"use the new one","uri":"elfhost:advice"}]`},
			{`{"id":3,"error":{"code":1,"message":"no"}}`},
			{`{"id":4,"result":{"task":{}}}`},
		} {
			_, _ = io.WriteString(r.server, step[0]+"\n")
			if step[1] == "" {
				step[1] = step[0]
			}
			r.clientGot(step[1])
		}
	})
}
