package command

import (
	"github.com/elfhost/elfhost/internal/effects/program"
	"github.com/elfhost/elfhost/internal/effects/report"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Inspector finds the facts about some programs' commands by looking at the disk. It may also
// have the [Evaluator] follow what those run in turn.
type Inspector func(*Evaluator, Subject)

// Subject is a command that has just been recorded.
type Subject struct {
	Call Call
	Line *program.Invocation
	// Command is as plugins see it.
	Command sdk.Command

	report   *report.Report
	position int
}

// Fact adds values to one of the command's facts.
func (s Subject) Fact(name string, values ...string) { s.report.Fact(s.position, name, values...) }

// Contacts records a host that the command contacts, given an address such as user@host:port/path.
func (s Subject) Contacts(address string) {
	if host := s.report.Host(address); host != "" {
		s.Fact(sdk.FactHost, host)
	}
}

// Choice is what a command has selected for the call's later ones, such as a cluster.
type Choice struct {
	// Values are what may be selected now, and Position is how many commands had been recorded then.
	Values   []string
	Position int
}
