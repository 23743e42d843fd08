// Package permission is the gate's third layer: it decides which calls need a person's yes, and
// waits for one.
package permission
