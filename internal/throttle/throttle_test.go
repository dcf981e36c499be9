package throttle

import (
	"fmt"
	"testing"
	"time"
)

func TestADayOfGuessingGetsFewTries(t *testing.T) {
	var throttle Throttle
	start, tries := time.Now(), 0
	for elapsed := time.Duration(0); elapsed < 24*time.Hour; elapsed += time.Second {
		// Each try has a new port, and a new address in the same network.
		if throttle.Attempt(fmt.Sprintf("[2001:db8::%x]:%d", tries, 1000+tries), false, start.Add(elapsed)) == nil {
			tries++
		}
		_ = throttle.Attempt("[2001:db8::1]:1", true, start.Add(elapsed))
	}
	if tries < 1440 || tries > 1460 {
		t.Errorf("got %d tries, expected about one a minute", tries)
	}
}

func TestLockIsForOneSourceAndEnds(t *testing.T) {
	var throttle Throttle
	now := time.Now()
	for range freeFailures {
		if err := throttle.Attempt("192.0.2.1:1", false, now); err != nil {
			t.Fatal(err)
		}
	}
	if throttle.Attempt("[::ffff:192.0.2.1]:2", true, now) == nil {
		t.Error("the lock tells a right password from a wrong one")
	}
	if throttle.Attempt("192.0.2.2:1", true, now) != nil || throttle.Attempt("192.0.2.1:1", true, now.Add(firstLock)) != nil {
		t.Error("another source, or a later login, was refused")
	}
}

func TestTableIsBounded(t *testing.T) {
	var throttle Throttle
	for index := range maxSources + 50 {
		_ = throttle.Attempt(fmt.Sprintf("10.0.%d.%d:1", index>>8, index&0xff), false, time.Now())
	}
	if len(throttle.sources) > maxSources+1 || throttle.Attempt("10.9.9.9:1", true, time.Now()) == nil {
		t.Errorf("got %d sources, or a new one that escapes the count", len(throttle.sources))
	}
}
