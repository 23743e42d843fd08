package host_test

import (
	"context"
	"fmt"
	"log"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/testkit/wasmtest"
	"github.com/elfhost/elfhost/plugins/sdk"
)

func Example() {
	ctx := context.Background()
	wasm := wasmtest.FirewallIf("acme", "1.0.0", "infra/prod", sdk.Finding{Verdict: sdk.Deny, Rule: "acme.prod"})
	plugin, err := host.Load(ctx, wasm, host.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var live host.Slot[*host.Plugin]
	live.Swap(plugin) // a later Swap closes this plugin once its calls have ended
	defer func() { _ = live.Close() }()

	current, release, _ := live.Acquire()
	defer release()
	for _, path := range []string{"/project/README.md", "/project/infra/prod/main.tf"} {
		findings, err := current.Check(ctx, fmt.Appendf(nil, `{"abi":1,"accesses":[{"op":"write","path":%q}]}`, path))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path, len(findings))
	}
	// Output:
	// /project/README.md 0
	// /project/infra/prod/main.tf 1
}
