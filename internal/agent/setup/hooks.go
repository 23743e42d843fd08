package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tailscale/hujson"
)

// How long an agent waits for each hook. Each is longer than the hook's own deadline, because an
// agent that gives up on a hook runs the call; Codex allows a session's end no more than this.
const (
	ToolTimeout  = 330 * time.Second
	startTimeout = 30 * time.Second
	endTimeout   = 3 * time.Second
)

// afterTimeout is how long an agent waits for the hook that follows a call.
const afterTimeout = 2 * time.Second

// handler is one hook as every agent takes it: {"hooks": {EVENT: [{"hooks": [handler]}]}}.
type handler struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int64  `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

// Hook is a handler found in the settings.
type Hook struct {
	Event string
	// Group and Index are its position among the event's groups, and within its group.
	Group, Index int
	// Matcher is the group's choice of tools, and Fields the handler's own keys.
	Matcher any
	Fields  map[string]any
	// Words is the command of a hook that is elfhost's, and nil for any other.
	Words []string

	groups, handlers *hujson.Array
}

// Hooks lists the handlers, elfhost's and others', in the file's order.
func (s *Settings) Hooks() []Hook {
	var hooks []Hook
	for _, event := range container[hujson.Object](&s.doc.root, "/hooks").Members {
		groups := container[hujson.Array](&event.Value, "")
		for g := range groups.Elements {
			var group struct {
				Matcher any `json:"matcher"`
			}
			_ = decode(groups.Elements[g], &group) // what is no object has no handlers either
			handlers := container[hujson.Array](&groups.Elements[g], "/hooks")
			for i, element := range handlers.Elements {
				hook := Hook{Event: event.Name.Value.(hujson.Literal).String(), Group: g, Index: i, Matcher: group.Matcher, groups: groups, handlers: handlers}
				_ = decode(element, &hook.Fields) // likewise: it is left with no fields
				line, _ := hook.Fields["command"].(string)
				hook.Words = s.command.owns(line, s.Agent.Name)
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

// container returns the object or array at a JSON pointer, or an empty one.
func container[T hujson.Object | hujson.Array](from *hujson.Value, pointer string) *T {
	if value := from.Find(pointer); value != nil {
		if found, fits := any(value.Value).(*T); fits {
			return found
		}
	}
	return new(T)
}

// CoversAll reports whether the hook runs for every tool.
func (h Hook) CoversAll() bool {
	return h.Matcher == nil || h.Matcher == "" || h.Matcher == "*" || h.Matcher == ".*"
}

// Events lists the events that elfhost hooks.
func (s *Settings) Events() []string {
	return append([]string{s.Agent.ToolEvent, "SessionStart", "SessionEnd"}, s.Agent.AfterEvents...)
}

// Install adds the hooks, or brings those that are there up to date.
func (s *Settings) Install() error {
	if s.Managed {
		if err := cmp.Or(CheckManaged(s.command.Binary), s.CheckFiles()); err != nil {
			return err
		}
	} else if err := s.command.Dir.CheckSocket(); err != nil {
		return fmt.Errorf("the hook would deny every call: %w", err)
	}
	line, err := s.command.line(s.Agent.Name, s.Managed)
	if err != nil {
		return err
	}
	unit := s.Setup.TimeoutUnit
	handlers := []handler{
		{Type: "command", Command: line + failClosed, Timeout: int64(ToolTimeout / unit)},
		{Type: "command", Command: line, Timeout: int64(startTimeout / unit)},
		{Type: "command", Command: line, Timeout: int64(endTimeout / unit)},
	}
	for range s.Agent.AfterEvents {
		handlers = append(handlers, handler{Type: "command", Command: line + failOpen, Timeout: int64(afterTimeout / unit)})
	}
	if s.Setup.OnFailure {
		handlers[0].OnFailure = "block"
	}
	for i, event := range s.Events() {
		if err := s.setHandler(event, handlers[i]); err != nil {
			return s.invalid(err)
		}
	}
	return s.pin(true)
}

// setHandler leaves want as elfhost's only handler for an event. It moves no other where it can help
// it, because Codex remembers trust by position.
func (s *Settings) setHandler(event string, want handler) error {
	const handlerDepth = 5
	ours := slices.DeleteFunc(s.Hooks(), func(h Hook) bool { return h.Words == nil || h.Event != event })
	first := slices.IndexFunc(ours, Hook.CoversAll)
	var err error
	if first < 0 {
		err = s.appendGroup(event, want)
	} else {
		var have handler
		element := &ours[first].handlers.Elements[ours[first].Index]
		if decode(*element, &have, json.RejectUnknownMembers(true)) != nil || have != want {
			element.Value, err = s.doc.render(want, handlerDepth)
		}
	}
	for i, hook := range slices.Backward(ours) {
		if i != first {
			hook.remove()
		}
	}
	return err
}

func (s *Settings) appendGroup(event string, only handler) error {
	events, fits := member(s.doc, s.doc.root.Value.(*hujson.Object), "hooks", &hujson.Object{}, 0)
	if !fits {
		return errors.New(`"hooks" is not an object`)
	}
	groups, fits := member(s.doc, events, event, &hujson.Array{}, 1)
	if !fits {
		return fmt.Errorf(`"hooks.%s" is not a list`, event)
	}
	group, err := s.doc.render(map[string][]handler{"hooks": {only}}, 3)
	if err == nil {
		groups.Elements = append(groups.Elements, hujson.Value{BeforeExtra: s.doc.open(groups, &groups.AfterExtra, 2), Value: group})
	}
	return err
}

// remove deletes the handler, and its group if nothing is left there. Later hooks must go first.
func (h Hook) remove() {
	removeElement(h.handlers, h.Index)
	if len(h.handlers.Elements) == 0 && blank(h.handlers.AfterExtra) {
		removeElement(h.groups, h.Group)
	}
}

// Uninstall removes elfhost's hooks, and the lists and objects that held nothing else.
func (s *Settings) Uninstall() error {
	if !s.installed() {
		return nil
	}
	top, events := s.doc.root.Value.(*hujson.Object), container[hujson.Object](&s.doc.root, "/hooks")
	for _, hook := range slices.Backward(s.Hooks()) {
		if hook.Words == nil {
			continue
		}
		hook.remove()
		if len(hook.groups.Elements) == 0 && blank(hook.groups.AfterExtra) {
			removeMember(events, indexOf(events, hook.Event))
		}
		if len(events.Members) == 0 && blank(events.AfterExtra) {
			removeMember(top, indexOf(top, "hooks"))
		}
	}
	if len(s.Hooks()) > 0 { // The administrator's other hooks may depend on the pins too.
		return nil
	}
	return s.pin(false)
}
