package api_test

import (
	"slices"
	"testing"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/api"
)

func TestOnlyWhatIsWrongNowIsAFault(t *testing.T) {
	status := api.Status{Observe: true, Audit: audit.Stats{Dropped: 3}, Services: []api.Service{{Name: "tcp", Detail: "listening"}}}
	if faults := status.Faults(); len(faults) > 0 {
		t.Errorf("got %v", faults)
	}
	status.Audit.Error = "the disk is full"
	if parts := status.FailingParts(); !slices.Equal(parts, []string{api.PartAudit}) {
		t.Errorf("got %v", parts)
	}
}
