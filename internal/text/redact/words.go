package redact

import "strings"

// maskedWords remembers what was masked in one command's argv. Its flags and operands repeat those
// words without their neighbours, which are what gave a short password away.
type maskedWords struct {
	// masked maps a word, or a flag as -p=value, to its masked form.
	masked map[string]string
	// attached maps a short flag to the credential that was attached to it, and rest is what is left
	// of one that is being spelled out: an unknown -pab is listed as -p, -a and -b.
	attached map[string]string
	rest     string
}

// note takes a word of argv, whose spans are sorted.
func (w *maskedWords) note(word, masked string, spans []span) {
	if word == masked {
		return
	}
	if w.masked == nil {
		w.masked, w.attached = map[string]string{}, map[string]string{}
	}
	w.masked[word] = masked
	if len(spans) == 0 || word[0] != '-' {
		return
	}
	for i := 1; i < min(spans[0].from, len("-abcdefgh")) && letters.has(word[i]); i++ {
		flag := "-" + word[i:i+1]
		w.masked[flag+"="+word[i+1:]] = flag + "=" + masked[i+1:]
		if i+1 == spans[0].from {
			w.attached[flag] = word[i+1:]
		}
	}
}

// repeat returns a flag or an operand as it was masked in argv, if it was.
func (w *maskedWords) repeat(text string, isFlag bool) (masked string, found bool) {
	if masked, found = w.masked[text]; found || !isFlag {
		return masked, found
	}
	name, value, hasValue := strings.Cut(text, "=")
	if rest, spelled := strings.CutPrefix(w.rest, strings.TrimPrefix(name, "-")); spelled && w.rest != "" {
		w.rest = rest
		return Mask, true
	}
	w.rest = w.attached[text]
	masked, found = w.masked[value]
	return name + "=" + masked, found && hasValue
}
