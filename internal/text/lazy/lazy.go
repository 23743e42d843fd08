// Package lazy compiles regular expressions when they are first used, so that starting the program costs nothing.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the compiled expression.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
