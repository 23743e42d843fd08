package daemon

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
)

func TestTheOpenAPIFileListsEveryRouteWithItsRight(t *testing.T) {
	text, err := os.ReadFile("../../docs/openapi.yaml")
	gatetest.Must(t, err)
	var document struct {
		Paths map[string]map[string]struct {
			Right config.Right `yaml:"x-right"`
		}
	}
	gatetest.Must(t, yaml.Unmarshal(text, &document))
	documented, served := map[string]config.Right{}, map[string]config.Right{}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			documented[strings.ToUpper(method)+" "+path] = operation.Right
		}
	}
	for _, route := range new(Server).routes() {
		served[route.pattern] = route.right
	}
	if diff := cmp.Diff(served, documented); diff != "" {
		t.Errorf("-served +documented:\n%s", diff)
	}
}
