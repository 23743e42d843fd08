package plugins_test

import (
	"testing"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
)

func TestLabelsAndAdvice(t *testing.T) {
	for _, name := range []string{"no-leaks", "use-uv"} {
		t.Run(name, func(t *testing.T) {
			cases, err := eval.ReadFile(name + "/cases.jsonl")
			gatetest.Must(t, err)
			report, err := eval.Test(t.Context(), wasmtest.BuildGo(t, "./"+name), cases, host.Options{CacheDir: wasmtest.CacheDir()})
			gatetest.Must(t, err)
			gatetest.Must(t, report.Err())
		})
	}
}
