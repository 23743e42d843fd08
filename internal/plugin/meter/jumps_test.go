package meter

import (
	"math/rand/v2"
	"testing"

	"github.com/tetratelabs/wazero"
)

// dispatching is a function as Go compiles one: the values 0 to 2 lead to the three parts, each of
// which stores a trace of the way taken, and other values leave.
func dispatching(parts ...string) string {
	body := "\x02\x40\x03\x40\x02\x40\x02\x40\x02\x40\x20\x00\x0e\x04\x00\x01\x02\x04\x04"
	for i, part := range parts {
		trace := "\x23\x00\x41\x05\x6c\x41" + string(rune(i+1)) + "\x6a\x24\x00\x41\x00\x23\x00\x36\x02\x00"
		body += "\x0b" + trace + part
	}
	return body + "\x0b\x0b"
}

// jump sets the parameter to value and branches to a label.
func jump(value, label int) string {
	return string([]byte{opI32Const, byte(value), opLocalSet, 0, opBr, byte(label)})
}

func TestShortenedBranchesLeadWhereTheTableDoes(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, and nothing here is concurrent")
	}
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		var parts []string
		for toLoop := 2; toLoop >= 0; toLoop-- {
			value := random.IntN(6)
			parts = append(parts, []string{
				"",
				jump(value, toLoop),
				jump(value, random.IntN(toLoop+2)),
				"\x23\x00\x41\x02\x71\x04\x40" + jump(value, toLoop+1) + "\x0b",         // inside an if
				"\x02\x40\x02\x40" + jump(value, toLoop+2) + "\x0b\x41\x03\x24\x00\x0b", // where new blocks stand in closed ones' places
			}[random.IntN(5)])
		}
		compared += min(1, compare(t, wazero.NewRuntimeConfigInterpreter(), withBody(noLocals, dispatching(parts...)).encode()))
	}
	if compared < 100 {
		t.Errorf("only %d functions ended", compared)
	}
}

func TestOnlyBackwardBranchesPayForATurnOfTheLoop(t *testing.T) {
	spent := func(parts ...string) (fuel int64, stopped bool) {
		m := newMachine(t, wazero.NewRuntimeConfigInterpreter(), 1000)
		module := must(m.start(t, must(rewrite(withBody(noLocals, dispatching(parts...)).encode()))))
		_, _ = module.ExportedFunction("run").Call(t.Context(), 0)
		return m.spent, m.stopped
	}
	straight, _ := spent("", "", "")
	if forward, _ := spent(jump(1, 2), jump(2, 1), ""); forward != straight {
		t.Errorf("forward branches cost %d, and none %d", forward, straight)
	}
	if _, stopped := spent(jump(2, 2), "", jump(0, 0)); !stopped {
		t.Error("an endless loop was not stopped")
	}
}
