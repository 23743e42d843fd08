package api

import "github.com/elfhost/elfhost/internal/policy/exception"

// Allow asks for the exceptions that let a recorded call pass, or for the harmless system reads.
type Allow struct {
	Scope exception.Scope `json:"scope"`
	// Record is the number of a stopped call's record.
	Record uint64 `json:"record,omitzero"`
	// Rule, which can only be "system.info", takes the place of Record. Project is then the folder for the scope "project".
	Rule    string `json:"rule,omitempty"`
	Project string `json:"project,omitempty"`
}
