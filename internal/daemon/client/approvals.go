package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/elfhost/elfhost/internal/daemon/api"
	"github.com/elfhost/elfhost/permission"
)

// Pending returns the requests that wait for a person, oldest first.
func (c Client) Pending(ctx context.Context) ([]permission.Pending, error) {
	return collect[permission.Pending](ctx, c, "/v1/pending")
}

// Watch is [permission.Manager.Watch]. It returns once the daemon counts an approver as present.
// The channel closes when ctx ends or the connection does.
func (c Client) Watch(ctx context.Context) (<-chan permission.Change, error) {
	response, err := c.Send(ctx, http.MethodGet, "/v1/pending/watch", nil)
	if err != nil {
		return nil, err
	}
	changes := make(chan permission.Change)
	go func() {
		defer close(changes)
		_ = readLines(ctx, response, func(change permission.Change) bool {
			select {
			case changes <- change:
			case <-ctx.Done():
			}
			return ctx.Err() == nil
		})
	}()
	return changes, nil
}

// Resolve answers a pending request. The daemon decides what Answer.By says. If it does not reply
// within [api.AnswerLife], a yes that it has not read by then never counts.
func (c Client) Resolve(ctx context.Context, id string, answer permission.Answer) (result permission.Result, err error) {
	expires := time.Now().Add(api.AnswerLife)
	ctx, cancel := context.WithDeadlineCause(ctx, expires,
		fmt.Errorf("the daemon did not confirm the answer within %s; `elfhost pending` shows whether the request still waits", api.AnswerLife))
	defer cancel()
	err = c.Do(ctx, http.MethodPost, "/v1/pending/"+url.PathEscape(id), api.Answer{Answer: answer, Expires: expires}, &result)
	return result, err
}

// Users returns the chat users who have a role.
func (c Client) Users(ctx context.Context) ([]permission.User, error) {
	return collect[permission.User](ctx, c, "/v1/users")
}

// AddUser gives a chat user a role.
func (c Client) AddUser(ctx context.Context, user permission.User) error {
	return c.Do(ctx, http.MethodPost, "/v1/users", user, nil)
}

// SetRole changes a chat user's role.
func (c Client) SetRole(ctx context.Context, id string, role permission.Role) error {
	return c.Do(ctx, http.MethodPatch, "/v1/users/"+url.PathEscape(id), permission.User{Role: role}, nil)
}

// RemoveUser makes a chat user unknown.
func (c Client) RemoveUser(ctx context.Context, id string) error {
	return c.Do(ctx, http.MethodDelete, "/v1/users/"+url.PathEscape(id), nil, nil)
}

func collect[T any](ctx context.Context, c Client, path string) ([]T, error) {
	var items []T
	for item, err := range Lines[T](ctx, c, path) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
