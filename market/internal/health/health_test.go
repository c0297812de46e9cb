package health

import (
	"slices"
	"testing"
)

func TestAskerBacksOff(t *testing.T) {
	var a Asker
	var times []int64
	for range 7 {
		times = append(times, a.Due(50))
		a.Asked(a.Due(50))
	}
	if want := []int64{50, 550, 1550, 3550, 7550, 11550, 15550}; !slices.Equal(times, want) {
		t.Errorf("asked at %v, want %v", times, want)
	}
}

func TestAskerWaitsWhileASnapshotArrives(t *testing.T) {
	var a Asker
	a.Asked(0)
	if a.Progress(400); a.Due(0) != 900 || a.Due(Never) != Never {
		t.Errorf("the next request is due at %d", a.Due(0))
	}
}

func TestPulseFallsSilentOnce(t *testing.T) {
	var p Pulse
	p.Beat(5)
	got := []bool{p.Tick(104, 100), p.Tick(105, 100), p.Tick(106, 100)}
	p.Relink(106)
	if !slices.Equal(got, []bool{false, true, false}) || !p.Stale() || p.Due(100) != Never {
		t.Errorf("the ticks gave %v and left %+v", got, p)
	}
	if p.Beat(200); p.Stale() || p.Due(100) != 300 {
		t.Errorf("a sign of life left %+v", p)
	}
}

func TestPulseJudgesEachLiveMessageByItsAge(t *testing.T) {
	var p Pulse
	var late []bool
	for i, age := range []int64{500, 20, 100, 101, -9000, -9000, 30} {
		p.Live(int64(1000*i), age, 100)
		late = append(late, p.Stale())
	}
	if !slices.Equal(late, []bool{true, false, false, true, false, false, false}) || p.Lag() != 30 {
		t.Errorf("late %v, lag %d", late, p.Lag())
	}
}

func TestLatenessOutlastsALinkThatDatesNothingByOneTTL(t *testing.T) {
	var p Pulse
	p.Live(0, 500, 100)
	p.Undated(900, 100)
	p.Relink(1000)
	p.Undated(1099, 100)
	if !p.Late {
		t.Fatal("an undated message ended the lateness at once")
	}
	p.Undated(1100, 100)
	if p.Late {
		t.Error("it is late for good")
	}
}

func TestBacklogDoesNotFlap(t *testing.T) {
	var b Backlog
	for _, step := range []struct {
		now, waited     int64
		changed, active bool
	}{
		{0, 100, false, false}, {0, 101, true, true}, {1000, 26, false, true},
		{3000, 25, false, true}, {3001, 25, true, false}, {3002, 99, false, false},
	} {
		if changed := b.Note(step.now, step.waited, 100); changed != step.changed || b.Active != step.active || (b.Due() != Never) != step.active {
			t.Errorf("%+v: changed is %t, leaving %+v", step, changed, b)
		}
	}
}
