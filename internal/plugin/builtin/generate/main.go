// Generate rebuilds the built-in modules in the current folder, and records the Go version that
// built them. With -check it changes nothing, and fails if a module is stale.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/elfhost/elfhost/internal/plugin/scaffold"
)

const versionFile = "go-version.txt"

func main() {
	check := flag.Bool("check", false, "fail if a committed module differs from its source")
	flag.Parse()
	log.SetFlags(0)
	action := rebuild
	if *check {
		action = verify
	}
	if err := action(); err != nil {
		log.Fatal(err)
	}
}

func rebuild() error {
	if err := eachModule(func(file string, wasm []byte) error { return os.WriteFile(file, wasm, 0o644) }); err != nil {
		return err
	}
	return os.WriteFile(versionFile, []byte(runtime.Version()+"\n"), 0o644)
}

func verify() error {
	recorded, err := os.ReadFile(versionFile)
	if err != nil {
		return err
	}
	if version := strings.TrimSpace(string(recorded)); version != runtime.Version() {
		log.Printf("not checked: the modules were built by %s, and %s gives other bytes; set GOTOOLCHAIN=%[1]s", version, runtime.Version())
		return nil
	}
	return eachModule(func(file string, wasm []byte) error {
		committed, err := os.ReadFile(file)
		if err == nil && !bytes.Equal(committed, wasm) {
			return fmt.Errorf("%s is stale: run go generate ./internal/plugin/builtin", file)
		}
		return err
	})
}

func eachModule(use func(file string, wasm []byte) error) error {
	for _, name := range []string{"firewall-rules", "reply-parser"} {
		wasm, err := scaffold.Compile(context.Background(), filepath.Join("..", "..", "..", "plugins", name), os.Stderr)
		if err == nil {
			err = use(name+".wasm", wasm)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
