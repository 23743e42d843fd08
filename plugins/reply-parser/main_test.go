package main

import (
	"strings"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

func parser(settings map[string]string) (sdk.Plugin, error) {
	var p sdk.Plugin
	err := configure(&p, func(key string) string { return settings[key] })
	return p, err
}

func TestReplies(t *testing.T) {
	p, err := parser(map[string]string{"allow": `["Sí", "yes"]`, "deny": `["nein"]`, "always": `["immer erlauben"]`})
	if err != nil {
		t.Fatal(err)
	}
	for want, texts := range map[sdk.Reply][]string{
		sdk.ReplyAllow: {
			"y", "yes", "approve", "ok", "确认", "はい", "YES", " Ok.\r\n", "ＹＥＳ！", "はい。", "　确认　", "\ufeffy", "SÍ!",
			"<@123> y", "<@!123>yes", "<@&9> <@U1|gate bot>: ok", "@gate_bot, yes", "ok @gate_bot", "＠bot确认",
			"<@" + strings.Repeat("1", maxMention-3) + "> y",
		},
		sdk.ReplyDeny:   {"n", "no", "deny", "cancel", "拒绝", "いいえ", "No!!", "Nein"},
		sdk.ReplyAlways: {"always", "always allow", "始终允许", "常に許可", "Always   Allow.", "immer erlauben"},
		sdk.ReplyNone: {
			"", "...", "<@123>", "@yes", "@ yes", "not ok", "disallow", "yes but not that", "ok?", "ok？", "yes\nno", "yesterday",
			"not always", "不确认", "yes@example.org", "!yes", "~~yes~~", "> yes", `"yes"`, "<@1 yes",
			"<@" + strings.Repeat("1", maxMention-2) + "> y",
		},
	} {
		for _, text := range texts {
			if got := p.ParseReply(text); got != want {
				t.Errorf("%q means %s, want %s", text, got, want)
			}
		}
	}
}

func TestBadSettings(t *testing.T) {
	for setting, want := range map[string]string{
		`["No"]`: "both allow and deny", `["!"]`: "only spaces", `sure`: "must be a list",
	} {
		if _, err := parser(map[string]string{"allow": setting}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want %q", setting, err, want)
		}
	}
}
