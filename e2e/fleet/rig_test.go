//go:build e2e

// Package fleet_test runs elfhost daemons against nats-server processes, which must be on PATH.
package fleet_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/elfhost/elfhost"
	"github.com/elfhost/elfhost/internal/daemon/client"
	"github.com/elfhost/elfhost/internal/fleet"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/internal/testkit/clitest"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

// process is a program that can be killed and started again.
type process struct {
	t       testing.TB
	log     string
	prepare func() *exec.Cmd
	running *exec.Cmd
}

func start(t testing.TB, log string, prepare func() *exec.Cmd) *process {
	p := &process{t: t, log: log, prepare: prepare}
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			text, _ := os.ReadFile(log)
			t.Logf("%s ends:\n%s", log, text[max(0, len(text)-600):])
		}
	})
	p.start()
	return p
}

func (p *process) start() {
	log, err := os.Create(p.log)
	gatetest.Must(p.t, err)
	defer func() { _ = log.Close() }()
	p.running = p.prepare()
	p.running.Stderr = log
	gatetest.Must(p.t, p.running.Start())
}

func (p *process) kill() {
	if p.running != nil && p.running.Process != nil {
		_ = p.running.Process.Kill()
		_ = p.running.Wait()
	}
	p.running = nil
}

// await is gatetest.Eventually for a condition that takes a process to check.
func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	gatetest.Eventually(t, what, func() bool {
		done := holds()
		if !done {
			time.Sleep(200 * time.Millisecond)
		}
		return done
	})
}

// retry is for what needs a stream's leader, which a cluster on a busy machine can lose at any time.
func retry(t testing.TB, what string, try func() error) {
	t.Helper()
	await(t, what, func() bool {
		err := try()
		if err != nil {
			t.Logf("%s: not yet: %v", what, err)
		}
		return err == nil
	})
}

// rig is servers with the shipped configuration, and an operator.
type rig struct {
	t        testing.TB
	folder   string
	servers  []*process
	url      string
	more     string // further lines for each [fleet] section
	creds    bool   // whether machines log in with USER.creds, and not a password
	operator gatetest.Scratch
}

// portsTried counts the ports handed out, so that no two servers get the same.
var portsTried atomic.Int64

// freeAddresses stays below the ephemeral ports: while a server is down, any connection could take one of those.
func freeAddresses(t testing.TB, count int) (addresses []string) {
	const lowest, span = 10_000, 20_000
	gatetest.Eventually(t, "there are free ports", func() bool {
		address := fmt.Sprint("127.0.0.1:", lowest+(os.Getpid()*100+int(portsTried.Add(1)))%span)
		if listener, err := net.Listen("tcp", address); err == nil {
			gatetest.Must(t, listener.Close())
			addresses = append(addresses, "nats://"+address)
		}
		return len(addresses) == count
	})
	return addresses
}

// newRig starts servers that know these nodes. extra is added to their configuration.
func newRig(t testing.TB, servers int, extra string, nodes ...string) *rig {
	r, example := &rig{t: t, folder: t.TempDir()}, filepath.Join(clitest.Root(), "examples", "fleet")
	shipped, err := os.ReadFile(filepath.Join(example, "nats-server.conf"))
	gatetest.Must(t, err)
	gatetest.Must(t, os.WriteFile(r.file("nats-server.conf"), append(shipped, extra...), 0o600))
	gatetest.Must(t, exec.Command(filepath.Join(example, "users.sh"), append([]string{r.folder}, nodes...)...).Run())
	_, err = signing.CreateKeys(r.file("fleet.key"), r.file("fleet.pub"), "")
	gatetest.Must(t, err)

	addresses := freeAddresses(t, 2*servers)
	r.url = strings.Join(addresses[:servers], ",")
	for i, address := range addresses[:servers] {
		name := fmt.Sprint("server", i)
		args := []string{"-c", r.file("nats-server.conf"), "--port", address[strings.LastIndex(address, ":")+1:], "--store_dir", r.file(name)}
		if routes := addresses[servers:]; servers > 1 {
			args = append(args, "--name", name, "--cluster_name", "fleet", "--cluster", routes[i], "--routes", strings.Join(routes, ","))
		}
		r.servers = append(r.servers, start(t, r.file(name+".log"), func() *exec.Cmd { return exec.Command("nats-server", args...) }))
	}
	return r
}

func (r *rig) file(name string) string { return filepath.Join(r.folder, name) }

func (r *rig) machine(user, lines string) gatetest.Scratch {
	key, err := signing.ReadPublicKey(r.file("fleet.pub"))
	gatetest.Must(r.t, err)
	login := fmt.Sprintf("user = %q\npassword_file = %q", user, r.file("passwords/"+user))
	if r.creds {
		login = fmt.Sprintf("credentials_file = %q", r.file(user+".creds"))
	}
	return gatetest.New(r.t, fmt.Sprintf("[fleet]\nurl = %q\nkeys = [%q]\n%s\n%s\n%s", r.url, key, login, r.more, lines))
}

func (r *rig) init() *rig {
	r.operator = r.machine("operator", "")
	retry(r.t, "fleet init works", func() error {
		_, err := r.try("fleet", "init", "--replicas", fmt.Sprint(len(r.servers)))
		return err
	})
	return r
}

func run(t testing.TB, machine gatetest.Scratch, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := clitest.Command(t, machine, args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("elfhost %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return output, err
}

func (r *rig) try(args ...string) ([]byte, error) { return run(r.t, r.operator, args...) }

func (r *rig) run(args ...string) string {
	r.t.Helper()
	output, err := r.try(args...)
	gatetest.Must(r.t, err)
	return string(output)
}

func (r *rig) publish(wasm []byte, flags ...string) {
	r.t.Helper()
	if len(r.servers) == 1 {
		gatetest.Must(r.t, r.tryPublish(wasm, flags...))
		return
	}
	retry(r.t, "the cluster takes a release", func() error { return r.tryPublish(wasm, flags...) })
}

func (r *rig) tryPublish(wasm []byte, flags ...string) error {
	gatetest.Must(r.t, os.WriteFile(r.file("plugin.wasm"), wasm, 0o600))
	_, err := r.try(append([]string{"fleet", "publish", "--key", r.file("fleet.key"), r.file("plugin.wasm")}, flags...)...)
	return err
}

// lines runs an operator's command with --json.
func lines[T any](r *rig, args ...string) (items []T, err error) {
	output, err := r.try(append(args, "--json")...)
	for line := range bytes.Lines(output) {
		var item T
		gatetest.Must(r.t, json.Unmarshal(line, &item))
		items = append(items, item)
	}
	return items, err
}

func (r *rig) awaitHealth(name, health string) {
	r.t.Helper()
	await(r.t, name+" is "+health, func() bool {
		nodes, _ := lines[fleet.NodeStatus](r, "fleet", "status")
		for _, node := range nodes {
			if node.Name == name && node.Health == health {
				return true
			}
		}
		return false
	})
}

// node is a daemon.
type node struct {
	*process
	gatetest.Scratch
	name   string
	client client.Client
}

func (r *rig) join(name, lines string) *node {
	n := &node{name: name, Scratch: r.machine(name, fmt.Sprintf("name = %q\n%s", name, lines))}
	n.client = client.Client{Place: n.Place, Admin: true}
	n.process = start(r.t, r.file(name+".log"), func() *exec.Cmd {
		command := exec.Command(clitest.Binary(r.t), "serve")
		command.Env = clitest.Env(n.Scratch)
		return command
	})
	n.awaitServing()
	return n
}

func (n *node) awaitServing() {
	gatetest.Eventually(n.t, n.name+" serves", func() bool { _, err := n.client.Status(n.t.Context()); return err == nil })
}

func (n *node) check(command string) (elfhost.Decision, error) {
	return n.client.Check(n.t.Context(), elfhost.Request{Call: n.Bash(command), Mode: permission.BypassPermissions})
}

func (n *node) awaitRule(command, rule string) {
	n.t.Helper()
	gatetest.Eventually(n.t, n.name+" decides by "+rule, func() bool {
		decision, err := n.check(command)
		return err == nil && decision.Rule == rule
	})
}

// awaitForwarded waits until the broker's copy of each node's chain ends where the node's own does.
func (r *rig) awaitForwarded(nodes ...*node) {
	r.t.Helper()
	await(r.t, "every record is forwarded", func() bool {
		chains, err := lines[fleet.Chain](r, "audit", "verify", "--fleet")
		heads := map[string]string{}
		for _, chain := range chains {
			if heads[chain.Node] = chain.Head; !chain.OK {
				r.t.Fatal(err)
			}
		}
		for _, n := range nodes {
			if status, err := n.client.Status(r.t.Context()); err != nil || status.Audit.Queued > 0 || heads[n.name] != status.Audit.Head {
				return false
			}
		}
		return true
	})
}
