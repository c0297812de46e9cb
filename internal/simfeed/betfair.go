package simfeed

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

// A made-up race is recorded from ten minutes before its scheduled start. It goes off a little late.
const (
	racesInDownload = 6
	recordedBefore  = 10 * time.Minute
	raceDelay       = 20 * time.Second
	raceLength      = time.Minute
	runnersInRace   = 6
)

var (
	firstRace = time.Date(2026, time.June, 6, 13, 0, 0, 0, time.UTC)

	horseColours = [racesInDownload]string{"Amber", "Silver", "Scarlet", "Cobalt", "Ivory", "Copper"}
	horseNouns   = [runnersInRace]string{"Lantern", "Harbour", "Thistle", "Comet", "Ferry", "Sparrow"}
)

// WriteBetfairDownload writes a tar file in the form of Betfair's historical data, with one win market for each race.
func WriteBetfairDownload(w io.Writer, seed uint64) error {
	archive := tar.NewWriter(w)
	for number := range racesInDownload {
		race := newRecordedRace(number, seed)
		content, err := race.record()
		if err != nil {
			return err
		}
		name := fmt.Sprintf("PRO/%s/%s/%s", race.start.Format("2006/Jan/2"), race.definition.EventID, race.id)
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content)), ModTime: race.start}); err != nil {
			return err
		}
		if _, err := archive.Write(content); err != nil {
			return err
		}
	}
	return archive.Close()
}

type recordedRace struct {
	id         string
	start      time.Time
	random     *rand.Rand
	definition marketDefinition
	runners    []*runner
}

func newRecordedRace(number int, seed uint64) *recordedRace {
	start := firstRace.Add(time.Duration(number) * 30 * time.Minute)
	r := &recordedRace{id: fmt.Sprintf("1.90000000%d", number+1), start: start, random: rand.New(rand.NewPCG(seed, uint64(number)))}
	r.definition = marketDefinition{
		EventID: "39000001", EventTypeID: "7", EventName: "Eastmoor 6th Jun", Venue: "Eastmoor", CountryCode: "GB",
		Name: fmt.Sprintf("%df Hcap", number+5), MarketType: "WIN", BettingType: "ODDS", NumberOfWinners: 1, MarketBaseRate: 5,
		MarketTime: start, Status: "OPEN", Version: 1,
	}
	for i, noun := range horseNouns {
		id := 1000 + 10*number + i
		r.definition.Runners = append(r.definition.Runners, runnerDefinition{ID: id, Name: horseColours[number] + " " + noun, Status: "ACTIVE", SortPriority: i + 1})
		r.runners = append(r.runners, &runner{id: id, form: 200 + r.random.IntN(1800), traded: map[int]int{}})
	}
	return r
}

// record returns the race's file: one line for each second, and the result.
func (r *recordedRace) record() ([]byte, error) {
	var content bytes.Buffer
	lines := json.NewEncoder(&content)
	opens := r.start.Add(-recordedBefore)
	off := r.start.Add(raceDelay)
	finish := off.Add(raceLength)
	for now := opens; !now.After(finish); now = now.Add(time.Second) {
		change := marketChange{ID: r.id}
		switch now {
		case opens:
			change.Image = true
			change.Definition = &r.definition
		case off:
			change.Definition = r.goOff()
		case finish:
			change.Definition = r.settle()
		}
		if now != finish {
			change.Runners = r.trade()
		}
		if err := lines.Encode(changeMessage{Op: "mcm", Time: now.UnixMilli(), Changes: []marketChange{change}}); err != nil {
			return nil, err
		}
	}
	return content.Bytes(), nil
}

func (r *recordedRace) totalForm() (total int) {
	for _, runner := range r.runners {
		total += runner.form
	}
	return total
}

func (r *recordedRace) trade() (changes []runnerChange) {
	drifting := r.runners[r.random.IntN(len(r.runners))]
	drifting.form = max(drifting.form*(970+r.random.IntN(62))/1000, 100)
	for _, runner := range r.runners {
		changes = append(changes, runner.trade(100*r.totalForm()/runner.form, r.random))
	}
	return changes
}

func (r *recordedRace) goOff() *marketDefinition {
	d := &r.definition
	d.Version++
	d.InPlay = true
	d.BetDelay = 1
	for i, runner := range r.runners {
		d.Runners[i].StartingPrice = priceAt(runner.tick)
	}
	return d
}

// settle draws the winner by form.
func (r *recordedRace) settle() *marketDefinition {
	d := &r.definition
	d.Version++
	d.Status = "CLOSED"
	draw := r.random.IntN(r.totalForm())
	for i, runner := range r.runners {
		d.Runners[i].Status = "LOSER"
		if draw >= 0 && draw < runner.form {
			d.Runners[i].Status = "WINNER"
		}
		draw -= runner.form
	}
	return d
}

type runner struct {
	id, form int
	tick     int         // of the best back price, or 0 before the first
	traded   map[int]int // pounds by tick
	volume   int
}

// trade moves the runner's ladders to lie around fair odds, and matches one bet at the best price.
func (r *runner) trade(fairOdds int, random *rand.Rand) runnerChange {
	change := runnerChange{ID: r.id}
	tick := min(max(tickBelow(fairOdds), depth), len(ladder)-depth-1)
	for level := range depth {
		if r.tick != 0 && r.tick != tick {
			change.Back = append(change.Back, amountAt(r.tick-level, 0))
			change.Lay = append(change.Lay, amountAt(r.tick+1+level, 0))
		}
	}
	r.tick = tick
	for level := range depth {
		change.Back = append(change.Back, amountAt(tick-level, 10+random.IntN(400)))
		change.Lay = append(change.Lay, amountAt(tick+1+level, 10+random.IntN(400)))
	}
	stake := 2 + random.IntN(60)
	r.traded[tick] += stake
	r.volume += stake
	change.Traded = []amount{amountAt(tick, r.traded[tick])}
	change.LastPrice = priceAt(tick)
	change.Volume = r.volume
	return change
}
