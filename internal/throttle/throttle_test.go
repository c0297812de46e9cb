package throttle

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAJobIsHeldBackOnlyForItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			pace func() *Pace
			want time.Duration
		}{
			{func() *Pace { return nil }, 100 * time.Millisecond},
			{func() *Pace { return For(time.Hour) }, 500 * time.Millisecond},
			{func() *Pace { return For(50 * time.Millisecond) }, 140 * time.Millisecond},
		} {
			pace, began := c.pace(), time.Now()
			for range 2000 {
				time.Sleep(50 * time.Microsecond) // In a bubble, this stands for work.
				pace.Rest()
			}
			if took := time.Since(began); took != c.want {
				t.Errorf("100 ms of work took %s, want %s", took, c.want)
			}
		}
	})
}
