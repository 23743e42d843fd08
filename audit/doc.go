// Package audit keeps a tamper-evident log of what the gate decided.
//
// A [Log] takes an [Event], masks the credentials in it, and stores it as a [Record]: one line of
// JSON that holds the hash of the record before it. Those lines are the whole format, so a
// [Verifier] can check them wherever they have been copied to. [OpenCopy] reads the log of a
// running gate, or a backup of one.
package audit
