package mcp

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// output is the stream to the client, which the server's lines and ours share.
type output struct {
	mu sync.Mutex
	to io.Writer

	advice advice
}

// send writes a message of our own. A client that has gone is noticed by its closed input.
func (o *output) send(message object) {
	message["jsonrpc"] = "2.0"
	line, err := json.Marshal(message, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.to.Write(append(line, '\n'))
}

// relay copies the server's lines, of any length, until the server or the client goes.
func (o *output) relay(server io.Reader) {
	reader := bufio.NewReaderSize(server, 64<<10)
	for o.relayLine(reader) == nil {
	}
}

func (o *output) relayLine(reader *bufio.Reader) error {
	part, err := reader.ReadSlice('\n')
	if len(part) == 0 {
		return err
	}
	if o.advice.isOwed() {
		line := slices.Clone(part)
		for errors.Is(err, bufio.ErrBufferFull) && len(line) < maxAdvisedBytes {
			part, err = reader.ReadSlice('\n')
			line = append(line, part...)
		}
		if part = line; err == nil {
			part = o.advice.addTo(line)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for ; errors.Is(err, bufio.ErrBufferFull); part, err = reader.ReadSlice('\n') {
		if _, err := o.to.Write(part); err != nil {
			return err
		}
	}
	if err != nil {
		part = append(part, '\n') // so that a message of ours does not join a line cut short
	}
	_, writeErr := o.to.Write(part)
	return errors.Join(err, writeErr)
}
