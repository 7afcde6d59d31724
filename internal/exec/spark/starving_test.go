package spark

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAJobWithoutExecutorsSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock does not wait
		fed, messages := make(chan struct{}), make(chan string, 10)
		defer close(fed)
		go (&Session{Starved: func(message string) { messages <- message }}).watchForStarving(fed)
		for range 100 {
			time.Sleep(time.Second)
			fed <- struct{}{}
		}
		time.Sleep(90 * time.Second)
		if len(messages) != 2 || !strings.Contains(<-messages, "no executor for 20s") || !strings.Contains(<-messages, "for 1m0s") {
			t.Error("it was not told twice, and only once the work had stopped")
		}
	})
}
