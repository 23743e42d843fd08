package chat_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/approve/chat"
	"github.com/elfhost/elfhost/internal/approve/chat/discord"
	"github.com/elfhost/elfhost/internal/approve/chat/slack"
	"github.com/elfhost/elfhost/internal/approve/chat/telegram"
	"github.com/elfhost/elfhost/internal/testkit/chattest"
	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

const (
	room                          = "100"
	admin, member, guest, blocked = "1", "2", "3", "4"
)

var dialers = map[string]chat.Dialer{"telegram": telegram.New, "discord": discord.New, "slack": slack.New}

// rig is a real client library between a manager and a fake service, with calls routed to room.
type rig struct {
	*chattest.Server
	t       *testing.T
	name    string
	manager *permission.Manager
	roles   *permission.Roles
	logger  hclog.Logger
	// hangUp stops the bot, and health holds its last report.
	hangUp  func()
	health  atomic.Value
	logFile string
}

// eachService runs one test against every service.
func eachService(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB) *chattest.Server{
		"telegram": chattest.Telegram, "discord": chattest.Discord, "slack": chattest.Slack,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &rig{Server: start(t), t: t, name: name, logFile: filepath.Join(t.TempDir(), "log")}
			r.roles, r.hangUp = &permission.Roles{}, func() {}
			for sender, role := range map[string]permission.Role{admin: permission.Admin, member: permission.Member, blocked: permission.Blocked} {
				r.must(r.roles.Add(permission.User{ID: name + ":" + sender, Role: role}, ""))
			}
			output, err := os.Create(r.logFile)
			r.must(err)
			r.logger = hclog.New(&hclog.LoggerOptions{Output: output, Level: hclog.Trace})
			r.manager = permission.NewManager(permission.Options{Roles: r.roles, Logger: r.logger, ParseReply: parseReply})
			t.Cleanup(func() {
				r.manager.Close()
				r.hangUp()
				r.must(output.Close())
				if strings.Contains(r.log(), chattest.Token) || strings.Contains(r.log(), chattest.AppToken) {
					t.Errorf("a token was logged:\n%s", r.log())
				}
			})
			r.use(r.Account)
			test(t, r)
		})
	}
}

func parseReply(_ context.Context, text string) sdk.Reply {
	text = text[strings.LastIndex(text, " ")+1:] // without a mention
	return map[string]sdk.Reply{"y": sdk.ReplyAllow, "n": sdk.ReplyDeny}[text]
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) log() string {
	text, err := os.ReadFile(r.logFile)
	r.must(err)
	return string(text)
}

func (r *rig) use(account chat.Account) {
	r.hangUp()
	bot, err := chat.NewBot(r.name, dialers[r.name], account)
	r.must(err)
	r.manager.SetChats(permission.Chats{Messengers: map[string]permission.Messenger{r.name: bot}, RouteChannel: r.name, RouteChat: room})
	ctx, cancel := context.WithCancel(context.Background())
	var listening sync.WaitGroup
	listening.Go(func() {
		bot.Listen(ctx, chat.Audience{Manager: r.manager, Roles: r.roles, Logger: r.logger, Report: func(err error) {
			r.logger.Info("health", "error", err)
			r.health.Store(strings.ToLower(fmt.Sprint("health: ", err)))
		}})
	})
	r.hangUp = func() { cancel(); listening.Wait() }
}

const healthy = "health: <nil>"

func (r *rig) awaitHealth(words string) {
	r.t.Helper()
	r.Await(func(chattest.History) bool { return strings.Contains(fmt.Sprint(r.health.Load()), words) })
}

func bash(command string) permission.Request {
	return permission.Request{Call: sdk.Call{Tool: "Bash", Input: map[string]any{"command": command}}, Session: "s"}
}

// question is a request that has been posted.
type question struct {
	permission.Pending
	message chattest.Message
	result  chan permission.Result
}

func (r *rig) ask(req permission.Request) question {
	r.t.Helper()
	q := question{result: make(chan permission.Result, 1)}
	before := len(r.manager.Pending())
	go func() { q.result <- r.manager.Decide(context.Background(), req) }()
	r.Await(func(chattest.History) bool { return len(r.manager.Pending()) > before })
	q.Pending = r.manager.Pending()[before]
	q.message = r.AwaitMessage(func(m chattest.Message) bool { return strings.Contains(m.Caption, q.ID) })
	return q
}

// settled checks the outcome, and that the message now shows these words, the call and no buttons.
func (r *rig) settled(q question, outcome permission.Outcome, words string) {
	r.t.Helper()
	updated := r.AwaitMessage(func(m chattest.Message) bool { return m.ID == q.message.ID && len(m.Buttons) == 0 })
	if result := <-q.result; result.Outcome != outcome {
		r.t.Errorf("got %+v, want %s", result, outcome)
	}
	if !strings.Contains(updated.Caption, words) || updated.Body != q.message.Body {
		r.t.Errorf("the message became %+v, want %q and the call", updated, words)
	}
}

// press waits until a request's buttons answer, and presses one.
func (r *rig) press(sender string, q question, label string) {
	data := q.message.Buttons[label]
	from, err := strconv.ParseInt(data[strings.LastIndex(data, ":")+1:], 10, 64)
	r.must(err)
	time.Sleep(time.Until(time.UnixMilli(from)))
	r.Press(sender, q.message, label)
}

func (r *rig) say(sender, text string) chattest.Event {
	return r.Type(chattest.Typing{Chat: room, Sender: sender, Text: text})
}

func (r *rig) awaitCaption(words string) {
	r.t.Helper()
	r.AwaitMessage(func(m chattest.Message) bool { return strings.Contains(m.Caption, words) })
}
