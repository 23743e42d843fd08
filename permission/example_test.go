package permission_test

import (
	"context"
	"fmt"

	"github.com/elfhost/elfhost/permission"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// forum is a chat platform on which Ada presses Allow as soon as she is asked.
type forum struct{ manager *permission.Manager }

func (f forum) Send(_ context.Context, request permission.Pending) (permission.Posted, error) {
	fmt.Println(request.Prompt)
	go f.manager.Press(permission.Channel{ID: "forum", Chat: request.Channel.Chat, Sender: "ada"}, request.ID, sdk.ReplyAllow)
	return permission.Posted{ID: "post-1"}, nil
}

func (forum) Update(_ context.Context, _ permission.Pending, posted permission.Posted, result permission.Result) error {
	fmt.Println(posted.ID, "now says:", result.Reason)
	return nil
}

func ExampleMessenger() {
	var roles permission.Roles
	if err := roles.Add(permission.User{ID: "forum:ada", Role: permission.Member}, "example"); err != nil {
		panic(err)
	}
	manager := permission.NewManager(permission.Options{Roles: &roles})
	manager.SetChats(permission.Chats{Messengers: map[string]permission.Messenger{"forum": forum{manager}}})

	result := manager.Decide(context.Background(), permission.Request{
		Call:    sdk.Call{Tool: "Bash", Input: map[string]any{"command": "npm test"}},
		Channel: &permission.Channel{ID: "forum", Chat: "builds", Sender: "ada"},
	})
	manager.Close()
	fmt.Println(result.Verdict)
	// Output:
	// Bash
	//   command: npm test
	// Requested by: forum:ada
	// post-1 now says: allowed by forum:ada
	// pass
}
