package policy

import (
	"context"
	"errors"
	"fmt"

	"github.com/elfhost/elfhost/internal/policy/config"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

// Under loads the rules as they would be if a file took the place of config.toml. It changes
// nothing, and falls back on nothing. The caller closes them.
func (g *Generation) Under(ctx context.Context, file string) (*Generation, error) {
	text, err := textfile.Read(file, config.MaxBytes)
	if err != nil {
		return nil, err
	}
	history, err := readHistory(g.options.Dir)
	if err != nil {
		return nil, err
	}
	under, err := newBuilder(g.options, history, g).underChecked(ctx, text)
	if err == nil && len(under.Problems) > len(g.Problems) {
		err = errors.Join(under.Err(), under.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return under, nil
}
