package config

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// badValue is text that is not what its setting wants.
type badValue struct{ text, wanted string }

func (b badValue) Error() string { return fmt.Sprintf("%q is no %s", b.text, b.wanted) }

// Duration is a positive length of time, written "15s", "5m", "12h" or "90d".
type Duration struct{ time.Duration }

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	days, inDays := strings.CutSuffix(string(text), "d")
	if inDays {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		d.Duration = time.Duration(count) * 24 * time.Hour
	} else {
		d.Duration, err = time.ParseDuration(string(text))
	}
	if err != nil || d.Duration <= 0 {
		return badValue{string(text), `length of time: write "15s", "5m", "12h" or "90d"`}
	}
	return nil
}

// Size is a positive number of bytes, written "500MB" or "2GiB".
type Size struct{ Bytes int64 }

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	count, err := humanize.ParseBytes(string(text))
	if err != nil || count == 0 || count > math.MaxInt64 || bytes.ContainsRune(text, ',') || !bytes.ContainsAny(text, "Bb") {
		return badValue{string(text), `size: write "500MB" or "1.5GiB"`}
	}
	s.Bytes = int64(count)
	return nil
}
