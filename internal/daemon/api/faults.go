package api

import "slices"

// Fault is something that is wrong with the daemon now. `elfhost status`, /healthz and
// `elfhost doctor` all fail while there is one.
type Fault struct {
	// Part is PartPolicy, PartGuardian, PartAudit or a service's name.
	Part  string
	Cause string
	// File is the policy's file that is at fault.
	File string
}

// The parts that every daemon has.
const (
	PartPolicy   = "policy"
	PartGuardian = "guardian"
	PartAudit    = "audit"
)

// Faults lists what is wrong. What the operator has chosen, such as only observing, is no fault.
func (s Status) Faults() []Fault {
	var faults []Fault
	for _, problem := range s.Problems {
		faults = append(faults, Fault{Part: PartPolicy, Cause: problem.Error(), File: problem.File})
	}
	if s.Guardian.Failing {
		faults = append(faults, Fault{Part: PartGuardian, Cause: "the model gives no review: " + s.Guardian.LastError})
	}
	if s.Audit.Error != "" {
		faults = append(faults, Fault{Part: PartAudit, Cause: s.Audit.Error})
	}
	for _, service := range s.Services {
		if service.Error != "" {
			faults = append(faults, Fault{Part: service.Name, Cause: service.Error})
		}
	}
	return faults
}

// FailingParts names the parts that have faults, each once.
func (s Status) FailingParts() []string {
	var parts []string
	for _, fault := range s.Faults() {
		parts = append(parts, fault.Part)
	}
	return slices.Compact(parts)
}
