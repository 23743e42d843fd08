package config_test

import (
	"fmt"
	"testing"
)

func TestConsolePort(t *testing.T) {
	for port, valid := range map[int]bool{-1: false, 0: true, 1023: false, 1024: true, 65535: true, 65536: false} {
		if _, err := parse(t, fmt.Sprint("[console]\nport = ", port)); (err == nil) != valid {
			t.Errorf("port %d: %v", port, err)
		}
	}
}
