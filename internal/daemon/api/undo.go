package api

import (
	"time"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/daemon/undo"
)

// Copies describes what was kept of one call's files.
type Copies struct {
	audit.Undo
	// Record is the number of the call's audit record, or the copies' ID if the log has no such record.
	Record uint64    `json:"record"`
	Time   time.Time `json:"time"`
	Kind   undo.Kind `json:"kind"`
	// Where is the one file, or the folder that holds them all.
	Where string `json:"where"`
	// Call is the command as the record has it, or else the tool.
	Call string `json:"call,omitempty"`
}

// Restore is what putting copies back would do, or has done.
type Restore struct {
	Copies
	Changes []undo.Change `json:"changes"`
	// Replaced describes the copies of the files that a restore replaced.
	Replaced *Copies `json:"replaced,omitempty"`
}

// Forgotten counts the calls whose copies were removed.
type Forgotten struct {
	Calls int `json:"calls"`
}
