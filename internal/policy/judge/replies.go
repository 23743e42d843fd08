package judge

import (
	"context"

	"github.com/elfhost/elfhost/plugins/sdk"
)

// ParseReply asks every reply parser what a chat message means. A parser that does not know the
// words abstains. Where parsers disagree or one fails, nothing is approved, though a "no" stands.
func (r *Rules) ParseReply(ctx context.Context, text string) sdk.Reply {
	agreed, doubtful := sdk.ReplyNone, false
	for _, parser := range r.Plugins.Enforced(sdk.KindReplyParser) {
		reply, err := parser.ParseReply(ctx, text)
		switch {
		case err != nil:
			r.Loader.Logger.Error("a reply parser failed", "plugin", parser.Name, "error", err)
			doubtful = true
		case reply == sdk.ReplyDeny:
			return reply
		case reply != sdk.ReplyNone:
			doubtful = doubtful || (agreed != sdk.ReplyNone && agreed != reply)
			agreed = reply
		}
	}
	if doubtful {
		return sdk.ReplyNone
	}
	return agreed
}
