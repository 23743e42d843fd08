// Package trap stops a process tree's system calls with seccomp, and lets another process read and answer them.
package trap
