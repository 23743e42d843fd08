// Package audit keeps a tamper-evident log of what the gate decided.
package audit
