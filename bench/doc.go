// Package bench holds the benchmarks of the whole product. scripts/bench runs them, and
// docs/benchmarks.md gives their targets.
package bench
