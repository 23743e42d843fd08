// A guest in stock Go, without the SDK, for what only a real language runtime does.
package main

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
)

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env input_load_u8
func inputByte(at uint64) uint32

//go:wasmimport extism:host/env alloc
func alloc(length uint64) uint64

//go:wasmimport extism:host/env store_u8
func store(at uint64, b uint32)

//go:wasmimport extism:host/env output_set
func outputSet(at, length uint64)

func output(text string) {
	block := alloc(uint64(len(text)))
	for i := range len(text) {
		store(block+uint64(i), uint32(text[i]))
	}
	outputSet(block, uint64(len(text)))
}

//go:wasmexport describe
func describe() { output(`{"abi":1,"kind":"firewall","name":"go-guest","version":"1.0.0"}`) }

var kept [][]byte

//go:wasmexport check
func check() {
	runtime.Gosched()
	var input strings.Builder
	for at := range inputLength() {
		input.WriteByte(byte(inputByte(at)))
	}
	output(`{"findings":[]}`)
	switch order, path, _ := strings.Cut(input.String(), " "); order {
	case "panic":
		panic("on purpose")
	case "exit":
		os.Exit(0)
	case "hoard":
		for {
			kept = append(kept, make([]byte, 1<<20))
		}
	case "litter":
		kept = [][]byte{make([]byte, 64<<10)}
	case "snoop":
		_, fileErr := os.ReadFile(path)
		_, dirErr := os.ReadDir("/")
		stdin, _ := io.ReadAll(os.Stdin)
		if fileErr == nil || dirErr == nil || len(stdin) > 0 || len(os.Environ()) > 0 || len(os.Args) > 0 {
			panic(errors.New("the outside is visible"))
		}
	}
}

func main() {}
