package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/elfhost/elfhost/internal/confine/floor"
	"github.com/elfhost/elfhost/internal/confine/supervise"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// maxEffects bounds the different things that one trace holds.
const maxEffects = 500_000

// recording is what the recorder sends out of the sandbox.
type recording struct {
	Trace
	Error string
}

// recorder is the supervisor's witness.
type recorder struct {
	mu    sync.Mutex
	trace Trace
	seen  map[any]bool
	// last is the program that most recently did anything, and so the likeliest to be looking a name up.
	last string
}

// Helper returns at once, unless this process was started in the sandbox. Call it first in main.
func Helper() {
	if len(os.Args) < 2 || os.Args[1] != helperWord {
		return
	} else if len(os.Args) < 5 { // It was only started to see that it can be.
		os.Exit(0)
	}
	syscall.CloseOnExec(3)
	r := recorder{seen: map[any]bool{}}
	var result recording
	err := r.run(os.Args[3], os.Args[4:])
	r.mu.Lock()
	if result.Trace = r.trace; err != nil {
		result = recording{Error: err.Error()}
	} else if len(r.seen) >= maxEffects {
		result = recording{Error: fmt.Sprintf("the command has more than %d effects; trace a part of it", maxEffects)}
	}
	for i, touch := range result.Touches {
		_, err := os.Lstat(touch.Access.Resolved)
		result.Touches[i].Remains = err == nil
	}
	_ = json.MarshalWrite(os.NewFile(3, ""), result, jsontext.AllowInvalidUTF8(true)) // The reader notices.
	os.Exit(0)
}

func (r *recorder) run(options string, argv []string) error {
	var o Options
	if err := json.Unmarshal([]byte(options), &o, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	for i, folder := range o.Copies {
		if original := originals + strconv.Itoa(i); realPath(original) != "" {
			if output, err := exec.Command("cp", "-R", "-P", "--preserve=mode,timestamps", original+"/.", folder).CombinedOutput(); err != nil {
				return fmt.Errorf("%s cannot be copied: %s", folder, output)
			}
		}
	}
	resolver, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err = errors.Join(err, os.Chdir(o.Dir)); err != nil {
		return err
	}
	go r.resolve(resolver)
	s := supervise.Supervisor{
		Folders: sdk.Effects{Home: o.Home, Workspace: o.Copies[0], Temp: o.Temp},
		Judge:   keepInside, Witness: r.witness, Resolver: resolver.LocalAddr().(*net.UDPAddr).AddrPort(),
	}
	status, err := s.Run(argv, "", func() error {
		hidden, err := floor.NewHidden(o.Hidden, o.Home, o.Copies[0])
		s.Hide(hidden)
		return err
	})
	if errors.Is(err, exec.ErrNotFound) || errors.As(err, new(*exec.Error)) && errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s is not in the sandbox, whose home and temp folders are empty", argv[0])
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.trace.Status = status.ExitStatus(); status.Signaled() {
		r.trace.Status = 128 + int(status.Signal())
	}
	return err
}

// keepInside refuses the sockets and pipes of the real machine, which a read-only mount leaves usable.
func keepInside(_ context.Context, act *supervise.Act) error {
	if slices.ContainsFunc(act.Accesses, func(a sdk.Access) bool { return a.Op == sdk.Connect }) {
		return errors.New("elfhost trace lets nothing reach a service outside the sandbox")
	}
	return nil
}

// once adds an item to a list, unless one with the same key has been added.
func once[T any](r *recorder, list *[]T, key any, item T) {
	if !r.seen[key] && len(r.seen) < maxEffects {
		r.seen[key], *list = true, append(*list, item)
	}
}

func (r *recorder) witness(act *supervise.Act, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last = act.Program; act.Program == inside {
		r.last = "elfhost trace"
	}
	for _, access := range act.Accesses {
		touch := Touch{Program: r.last, Access: access, Failed: err != nil}
		once(r, &r.trace.Touches, touch, touch)
	}
	for _, start := range act.Starts {
		once(r, &r.trace.Starts, fmt.Sprint(r.last, start), Start{r.last, start})
	}
	for _, name := range act.Hosts {
		once(r, &r.trace.Hosts, name, Host{r.last, name})
	}
}

// resolve notes each name that is looked up, and answers that there is no such name.
func (r *recorder) resolve(resolver *net.UDPConn) {
	for packet := make([]byte, 4096); ; {
		n, from, err := resolver.ReadFromUDP(packet)
		var query dnsmessage.Message
		if err != nil {
			return
		} else if query.Unpack(packet[:n]) != nil || len(query.Questions) == 0 {
			continue
		}
		name := strings.ToLower(strings.TrimSuffix(query.Questions[0].Name.String(), "."))
		r.mu.Lock()
		// After a miss, a resolver tries the name again with each of its search domains.
		if !slices.ContainsFunc(r.trace.Hosts, func(h Host) bool { return slices.Contains(searchDomains(), strings.TrimPrefix(name, h.Name+".")) }) {
			once(r, &r.trace.Hosts, name, Host{cmp.Or(r.last, "elfhost trace"), name})
		}
		r.mu.Unlock()
		query.Response, query.RecursionAvailable, query.RCode, query.Additionals = true, true, dnsmessage.RCodeNameError, nil
		if answer, err := query.Pack(); err == nil {
			_, _ = resolver.WriteToUDP(answer, from)
		}
	}
}

func searchDomains() []string {
	text, _ := os.ReadFile("/etc/resolv.conf")
	_, rest, _ := strings.Cut("\n"+string(text), "\nsearch")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(line)
}
