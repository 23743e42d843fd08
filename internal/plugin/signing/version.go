package signing

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// Older reports whether version a comes before b. Other text, such as 2026.01.05, comes before every
// semantic version, so it cannot get under a floor, and is ordered by the numbers in it.
func Older(a, b string) bool {
	a, b = "v"+strings.TrimPrefix(a, "v"), "v"+strings.TrimPrefix(b, "v")
	if semver.IsValid(a) || semver.IsValid(b) {
		return semver.Compare(a, b) < 0
	}
	return slices.CompareFunc(numbers(a), numbers(b), func(x, y string) int {
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	}) < 0
}

func numbers(version string) []string {
	return strings.FieldsFunc(version, func(r rune) bool { return r < '0' || r > '9' })
}
