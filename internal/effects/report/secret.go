package report

import (
	"slices"

	"github.com/elfhost/elfhost/internal/effects/text"
	"github.com/elfhost/elfhost/internal/text/redact"
)

// Secret notes a password or token that stands in the call, so that it can be masked.
func (r *Report) Secret(value string) {
	if value != "" && text.Known(value) && r.Spend(1+len(r.Effects.Secrets)/64, 0) && !slices.Contains(r.Effects.Secrets, value) {
		r.Effects.Secrets = append(r.Effects.Secrets, value)
	}
}

// Assigned notes a variable's value if its name says that it is a secret.
func (r *Report) Assigned(name, value string) {
	if redact.IsSecretName(name) {
		r.Secret(value)
	}
}
