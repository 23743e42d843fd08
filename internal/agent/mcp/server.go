package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// exitWithin is how long a server has to finish its work after its input is closed.
	exitWithin = 10 * time.Second
	// killAfter is how long it has after SIGTERM, and how long its children may keep its output open.
	killAfter = 2 * time.Second
)

// run starts the server and stands between it and the client until the server exits, which it is
// asked to do when stdin or ctx ends. A server that fails gives an [*exec.ExitError].
func (p *proxy) run(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) error {
	ctx, terminate := context.WithCancel(ctx)
	defer terminate()
	fromServer, serverOutput := io.Pipe()
	server := exec.CommandContext(ctx, argv[0], argv[1:]...)
	server.Stdout, server.Stderr = serverOutput, stderr
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	server.WaitDelay = killAfter
	toServer, err := server.StdinPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return fmt.Errorf("cannot start the server: %w", err)
	}
	exited := make(chan error, 1)
	go func() {
		exited <- server.Wait()
		_ = serverOutput.Close()
	}()
	overdue := time.AfterFunc(exitWithin, terminate)
	overdue.Stop()
	defer overdue.Stop()
	p.serve(ctx, stdin, stdout, fromServer, toServer, func() {
		_ = toServer.Close()
		overdue.Reset(exitWithin)
	})
	_ = fromServer.Close()
	if err := <-exited; err != nil && ctx.Err() == nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("the server failed: %w", err)
	}
	return nil
}

var (
	// validName matches what can stand between the double underscores of a tool's name.
	validName = regexp.MustCompile(`^[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*$`).MatchString
	nameWord  = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// defaultName names a server after the first word of its command that says something about it:
// "filesystem" for npx -y @modelcontextprotocol/server-filesystem@1.0.
func defaultName(argv []string) string {
	launchers := strings.Fields("env npx npm pnpm yarn dlx bun bunx node deno uv uvx pipx python python3 go docker sh bash run exec")
	filler := strings.Fields("mcp server index main cli dist build src bin")
	for _, arg := range argv {
		program := strings.TrimSuffix(filepath.Base(arg), filepath.Ext(arg))
		if strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") || slices.Contains(launchers, program) {
			continue
		}
		for _, part := range slices.Backward(strings.Split(filepath.ToSlash(arg), "/")) {
			if end := strings.IndexAny(part, ".@:"); end >= 0 {
				part = part[:end]
			}
			words := nameWord.FindAllString(part, -1)
			if words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(filler, word) }); len(words) > 0 {
				return strings.Join(words, "-")
			}
		}
	}
	return "server"
}
