// Package floor is the part of elfhost run that the kernel enforces, with Landlock. The tree can
// change no file by itself, read nothing that is hidden, and signal or trace nothing outside.
//
// Landlock only grants, so a folder that holds something hidden is split: it gets no grant, and
// each other entry in it gets one.
package floor
