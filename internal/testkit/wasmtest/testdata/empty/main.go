// The smallest Go guest: it reads nothing and answers nothing.
package main

import "runtime"

//go:wasmexport empty
func empty() int32 {
	runtime.Gosched() // lets the guest's collector run, as in every plugin built with the SDK
	return 0
}

func main() {}
