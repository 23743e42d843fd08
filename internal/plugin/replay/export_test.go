package replay

// For the tests that read transcripts, which cannot be in this package.
var (
	RulesOf  = rulesOf
	Stopping = stopping
)
