package bash

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// spellSecrets adds how a statement spells the secrets that were found in it, which are those
// from the given index on. Quotes and backslashes would otherwise hide them from masking.
func (in *interpreter) spellSecrets(statement *syntax.Stmt, from int) {
	secrets := in.report.Effects.Secrets[from:]
	if len(secrets) == 0 {
		return
	}
	ownWords(statement, func(node syntax.Node) {
		for node := range syntax.Preorder(node) {
			word, ok := node.(*syntax.Word)
			if !ok || !in.report.Spend(len(secrets), 0) {
				continue
			}
			source := in.written(word)
			fields, _ := expand.Fields(&expand.Config{NoUnset: true}, &syntax.Word{Parts: literalParts(word.Parts)})
			for _, secret := range secrets {
				if before, _, found := strings.Cut(strings.Join(fields, " "), secret); found && !strings.Contains(source, secret) {
					_, spelled, _ := strings.Cut(source, before)
					in.report.Secret(spelled)
				}
			}
		}
	})
}

// literalParts returns parts if they are text and quotes alone, and otherwise nothing.
func literalParts(parts []syntax.WordPart) []syntax.WordPart {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
		case *syntax.Lit:
			if strings.ContainsAny(part.Value, "{~") {
				return nil
			}
		case *syntax.DblQuoted:
			if len(literalParts(part.Parts)) != len(part.Parts) {
				return nil
			}
		default:
			return nil
		}
	}
	return parts
}
