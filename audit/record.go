package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/internal/text/redact"
)

// version is the format of the records that this package writes.
const version = 1

// MaxRecordBytes bounds a record. A longer event is shortened and marked Truncated.
const MaxRecordBytes = 512 << 10

// Record is a stored event.
type Record struct {
	Version int `json:"v"`
	// Seq counts the log's records from 1.
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	// Log is chosen at random when a log begins, so a log that was wiped and begun again has another.
	Log string `json:"log"`
	// Prev is the Hash of the record before. The first record has none.
	Prev string `json:"prev"`
	// EffectsMasked says that masking changed Effects, and Truncated that the event was too long
	// to keep whole. Either way a rule may judge these effects otherwise than it judged the call.
	EffectsMasked bool `json:"effects_masked,omitzero"`
	Truncated     bool `json:"truncated,omitzero"`
	Event
	// Hash is the SHA-256, in hex, of the bytes of Raw that precede this member and its comma.
	Hash string `json:"hash"`
	// Node names the machine that forwarded the record to a fleet. A stored record has none.
	Node string `json:"node,omitempty"`
	// Raw is the record as stored: one line of JSON, without a line feed.
	Raw []byte `json:"-"`
}

// A stored line ends with these members, in this order.
const (
	effectsMember = `,"effects":{`
	hashMember    = `,"hash":"`
	hashedEnd     = len(hashMember) + 2*sha256.Size + len(`"}`)
)

// chainEnd is the newest record of a log: all that is needed to add the next.
type chainEnd struct {
	log  string
	seq  uint64
	hash string
}

// extend returns the line that stores an event after c, and the new end of the chain.
func (c chainEnd) extend(b body, at time.Time) ([]byte, chainEnd) {
	line := fmt.Appendf(make([]byte, 0, b.size()+envelopeBytes), `{"v":%d,"seq":%d,"time":"%s","log":"%s",%s,"prev":"%s"`,
		version, c.seq+1, at.UTC().Format(timeLayout), c.log, b.event[1:len(b.event)-1], c.hash)
	if b.masked {
		line = append(line, `,"effects_masked":true`...)
	}
	if b.truncated {
		line = append(line, `,"truncated":true`...)
	}
	if b.effects != "" {
		line = append(append(line, effectsMember...), b.effects[1:]...)
	}
	hash := hashOf(line)
	return append(line, hashMember+hash+`"}`...), chainEnd{c.log, c.seq + 1, hash}
}

// Parse decodes a stored line, and keeps it as Raw. It takes a [Verifier] to check the hashes.
func Parse(line []byte) (Record, error) { return parse(line, false) }

// parse leaves out the effects, which are most of a record, if brief is set.
func parse(line []byte, brief bool) (Record, error) {
	text, at := line, bytes.Index(line, []byte(effectsMember))
	if brief && at >= 0 && at < len(line)-hashedEnd {
		text = slices.Concat(line[:at], line[len(line)-hashedEnd:])
	}
	record := Record{Raw: line}
	err := json.Unmarshal(text, &record, redact.Lenient())
	switch {
	case record.Version > version:
		return Record{}, fmt.Errorf("the record has format version %d, and this elfhost reads %d; upgrade it", record.Version, version)
	case err != nil:
		return Record{}, fmt.Errorf("not an audit record: %w", err)
	case record.Version < 1 || record.Seq == 0 || len(line) < hashedEnd:
		return Record{}, errors.New("not an audit record: it lacks a version, a number or a hash")
	}
	if record.Project == "" && at >= 0 { // Older records name it only among their effects.
		record.Project = workspaceIn(line[at:])
	}
	return record, nil
}

// workspaceIn reads the workspace, which comes before the arguments, without decoding the other effects.
func workspaceIn(effects []byte) (workspace string) {
	_, rest, _ := bytes.Cut(effects, []byte(`"workspace":`))
	_ = json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(rest), redact.Lenient()), &workspace) // It may have been cut out.
	return workspace
}

func hashOf(hashed []byte) string {
	sum := sha256.Sum256(hashed)
	return hex.EncodeToString(sum[:])
}

// hashMatches reports whether a line ends with the hash of all that comes before.
func hashMatches(line []byte) bool {
	at := len(line) - hashedEnd
	return at > 0 && string(line[at:]) == hashMember+hashOf(line[:at])+`"}`
}

// timeOf reads a line's time without decoding the rest. It is zero if the line is damaged.
func timeOf(line []byte) time.Time {
	_, rest, _ := bytes.Cut(line, []byte(`"time":"`))
	text, _, _ := bytes.Cut(rest, []byte(`"`))
	var at time.Time
	_ = at.UnmarshalText(text)
	return at
}
