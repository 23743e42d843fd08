// Generate rebuilds the built-in modules in the current folder, and records the Go version that
// built them. With -check it changes nothing, and fails if a module is stale.
package main

import (
	"bytes"
	"context"
	"flag"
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
	recorded, err := os.ReadFile(versionFile)
	if version := strings.TrimSpace(string(recorded)); *check && err == nil && version != runtime.Version() {
		log.Printf("not checked: the modules were built by %s, and %s gives other bytes; set GOTOOLCHAIN=%[1]s", version, runtime.Version())
		return
	}
	for _, name := range []string{"firewall-rules", "reply-parser"} {
		wasm, err := scaffold.Compile(context.Background(), filepath.Join("..", "..", "..", "plugins", name), os.Stderr)
		if err != nil {
			log.Fatal(err)
		}
		update(name+".wasm", wasm, *check)
	}
	update(versionFile, []byte(runtime.Version()+"\n"), *check)
}

func update(file string, data []byte, onlyCheck bool) {
	if committed, _ := os.ReadFile(file); bytes.Equal(committed, data) {
		return
	} else if onlyCheck {
		log.Fatalf("%s is stale: run go generate ./internal/plugin/builtin", file)
	} else if err := os.WriteFile(file, data, 0o644); err != nil {
		log.Fatal(err)
	}
}
