package adapter

import "testing"

func TestAResultIsLookedForLessOftenAndNotForEver(t *testing.T) {
	awaited := NewAwaited(&Memory{})
	awaited.Add("m", "m")
	lookups, abandoned := 0, 0
	for now := int64(1); now < 2*awaitForMS; now += 600_000 {
		lookups += len(awaited.Due(now, func(string) { abandoned++ }))
	}
	if hours := 90 * 24; lookups < hours || lookups > hours+50 || abandoned != 1 || awaited.Has("m") {
		t.Errorf("%d lookups, and abandoned %d times", lookups, abandoned)
	}
}
