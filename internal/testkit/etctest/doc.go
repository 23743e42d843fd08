// Package etctest gives a test an /etc of its own, with accounts in it. It needs Linux, root and a private mount namespace.
package etctest
