//go:build e2e

package console_test

import (
	"testing"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func TestALargeIntegerKeepsItsDigits(t *testing.T) {
	const digits = "1234567890123456789"
	b := loggedIn(t, "")
	r := b.ask(elfhost.Request{Call: sdk.Call{Tool: "mcp__shop__refund", Input: map[string]any{"order": strictjson.Number(digits)}}})
	b.see(r.card, digits)
	b.click(r.card + deny)
	r.want(sdk.Deny, "denied by console")
	b.see("#settled", digits)
	b.click(`[href="#audit"]`)
	b.choose("handled", "ask")
	b.count(".record", 1)
	b.click(".record summary")
	b.see(".record pre", digits)
	b.click(".record .more summary")
	b.see(".record .more pre", digits)
}
