package link

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

var quiet = slog.New(slog.DiscardHandler)

func TestBackOffGrowsToItsCapAndResetsAfterALinkThatLasted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ceilingsMs := []time.Duration{0, 50, 100, 200, 400, 800, 1600, 3200, 4000, 4000, 50, 100}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		attempts, ended := 0, time.Now()
		err := Reconnect(ctx, quiet, func(_ context.Context, up func()) error {
			ceiling := ceilingsMs[attempts] * time.Millisecond
			if waited := time.Since(ended); waited < ceiling/2 || waited > ceiling {
				t.Errorf("attempt %d came after %s, want %s to %s", attempts, waited, ceiling/2, ceiling)
			}
			switch attempts++; attempts {
			case 5:
				up() // and lost at once, which resets nothing
			case 10:
				up()
				<-time.After(stableAfter)
			case len(ceilingsMs):
				cancel()
			}
			ended = time.Now()
			return errors.New("lost")
		}, func(string) {})
		if err != nil || attempts != len(ceilingsMs) {
			t.Errorf("ended with %v after %d attempts", err, attempts)
		}
	})
}

func TestACauseIsReportedOncePerLinkAndAPermanentOneStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		denied := errors.New("denied")
		script := []string{"refused", "refused", "lost", "lost", "refused", "refused"}
		var causes []string
		err := Reconnect(t.Context(), quiet, func(_ context.Context, up func()) error {
			if len(script) == 0 {
				return Permanent(denied)
			}
			cause := script[0]
			if script = script[1:]; cause == "lost" {
				up()
			}
			return errors.New(cause)
		}, func(cause string) { causes = append(causes, cause) })
		if want := []string{"refused", "lost", "lost", "refused", "denied"}; !errors.Is(err, denied) || !slices.Equal(causes, want) {
			t.Errorf("ended with %v after %v, want %v", err, causes, want)
		}
	})
}
