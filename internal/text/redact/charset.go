package redact

// charset is a set of ASCII characters, as constant bit masks so that nothing is built at start-up.
type charset struct{ low, high uint64 }

const (
	digitBits   = (1<<10 - 1) << '0'
	upperBits   = (1<<26 - 1) << ('A' - 64)
	lowerBits   = (1<<26 - 1) << ('a' - 64)
	letterBits  = upperBits | lowerBits
	underscore  = 1 << ('_' - 64)
	hexLetters  = (1<<6-1)<<('A'-64) | (1<<6-1)<<('a'-64)
	base64Signs = 1<<'+' | 1<<'/' | 1<<'='
)

var (
	digits      = charset{digitBits, 0}
	uppers      = charset{0, upperBits}
	lowers      = charset{0, lowerBits}
	hexChars    = charset{digitBits, hexLetters}
	upperDigits = charset{digitBits, upperBits}
	blanks      = charset{1<<' ' | 1<<'\t', 0}
	letters     = charset{0, letterBits}
	nameChars   = charset{digitBits, letterBits | underscore}
	alnum       = charset{digitBits, letterBits}
	wordChars   = charset{digitBits | 1<<'-', letterBits | underscore}
	dottedChars = charset{digitBits | 1<<'-' | 1<<'.', letterBits | underscore}
	hookChars   = charset{digitBits | 1<<'-', letterBits | underscore | 1<<('@'-64)}
	userChars   = charset{digitBits | 1<<'-' | 1<<'.' | 1<<'%' | 1<<'+' | 1<<'=', letterBits | underscore | 1<<('@'-64)}
	base64Chars = charset{digitBits | base64Signs, letterBits}
	// valueChars are those that mean nothing to a shell or to JSON in the middle of a word.
	valueChars = charset{
		digitBits | base64Signs | 1<<'-' | 1<<'.' | 1<<':' | 1<<'!' | 1<<'#' | 1<<'%',
		letterBits | underscore | 1<<('@'-64) | 1<<('^'-64) | 1<<('~'-64),
	}
)

func (c charset) has(b byte) bool {
	// A shift by 64 or more gives zero, and b-64 wraps around for the lower half.
	return (c.low>>b|c.high>>(b-64))&1 != 0
}

// span counts the leading bytes of s that are in the set.
func (c charset) span(s string) int {
	for i := range len(s) {
		if !c.has(s[i]) {
			return i
		}
	}
	return len(s)
}

// within reports whether any byte of s is in the set.
func (c charset) within(s string) bool {
	for i := range len(s) {
		if c.has(s[i]) {
			return true
		}
	}
	return false
}
