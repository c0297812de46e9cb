package oddsapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/odds"
)

const (
	// absentGraceMS keeps a market that a poll lacks from closing: the API has no status,
	// so a suspension shows as absence.
	absentGraceMS = 30 * 60 * 1000
	// maxScopes bounds the scopes of a recording. Those of a live feed end.
	maxScopes = 100_000
)

// decoder implements feed.Decoder.
type decoder struct {
	adapter.Memory
	recorded bool
	// feed has one row, with an empty key.
	feed   *adapter.Table[state]
	scopes *adapter.Table[struct{}]
	// scores has a row for each sport that they are polled for.
	scores  *adapter.Table[scoreboard]
	reply   reply
	builder builder
	out     adapter.Out
}

type state struct {
	// Seq counts the snapshots of all scopes, so one that ends and returns goes on rising.
	Seq     uint64  `json:"seq"`
	Account account `json:"account"`
	// Inferred is the odds format last remarked on.
	Inferred string `json:"inferred,omitempty"`
	// Sports lists those of the last recorded reply that was not about one event.
	Sports []string `json:"sports,omitempty"`
}

func newDecoder(recorded bool) *decoder {
	d := &decoder{recorded: recorded}
	d.feed = adapter.NewTable[state](&d.Memory, "feed")
	d.scopes = adapter.NewTable[struct{}](&d.Memory, "scopes")
	d.scores = adapter.NewTable[scoreboard](&d.Memory, "scores")
	d.builder.reply = &d.reply
	return d
}

// Decode implements feed.Decoder.
func (d *decoder) Decode(p *feed.Payload) (_ []feed.Envelope, err error) {
	d.out.Reset()
	switch s := d.feed.Edit(""); p.Topic {
	case creditTopic:
		err = d.charge(s, p)
	case endTopic:
		d.snapshot(s, p.Stream)
		d.scopes.Delete(p.Stream)
		d.scores.Delete(p.Stream)
	case scoresTopic:
		*d.scores.Edit(p.Stream) = readScores(p, d.out.Report())
	default:
		if err = d.poll(s, p); err != nil {
			d.declareLoss(p.Stream)
		}
	}
	return d.out.Envelopes, err
}

func (d *decoder) charge(s *state, p *feed.Payload) error {
	var c charge
	if err := json.Unmarshal(p.Data, &c); err != nil {
		return fmt.Errorf("a charge of credits: %w", err)
	}
	s.Account.apply(c, p.Time)
	if c.Cost >= 0 {
		d.out.Add(feed.Aside, "").Requests = []feed.Request{{Topic: creditTopic}}
	}
	return nil
}

// Spent implements feed.Spender.
func (d *decoder) Spent() string {
	s := d.feed.Get("")
	if s == nil || s.Account.AtMS == 0 {
		return ""
	}
	return fmt.Sprint(s.Account.Level, s.Account.AtMS)
}

// Inherit implements feed.Spender.
func (d *decoder) Inherit(spent string) error {
	a := &d.feed.Edit("").Account
	_, err := fmt.Sscan(spent, &a.Level, &a.AtMS)
	return err
}

// ResumePoint implements feed.Decoder. For the feed as a whole it is the last receipt.
func (d *decoder) ResumePoint(stream string) []byte {
	s := d.feed.Get("")
	if s == nil || stream != "" {
		return nil
	}
	r := s.Account.Last
	r.Scopes = slices.Collect(d.scopes.Keys())
	text, _ := json.Marshal(r) // It has only numbers and strings.
	return text
}

func (d *decoder) poll(s *state, p *feed.Payload) error {
	if p.Problem != "" {
		return errors.New(p.Problem)
	}
	if err := d.reply.read(p.Data); err != nil {
		return err
	}
	remark := d.configure(s, p)
	byScope := map[string][]*event{}
	if !d.recorded {
		byScope[p.Stream] = nil
	}
	for i := range d.reply.events {
		e := &d.reply.events[i]
		scope := d.scopeOf(p, e)
		byScope[scope] = append(byScope[scope], e)
	}
	if d.recorded && !d.reply.single {
		addVanished(s, byScope)
	}
	for _, scope := range slices.Sorted(maps.Keys(byScope)) {
		if d.scopes.Get(scope) == nil {
			if d.scopes.Len() >= maxScopes {
				return fmt.Errorf("the feed has more than %d sports and events with props", maxScopes)
			}
			d.scopes.Edit(scope)
		}
		envelope := d.snapshot(s, scope)
		envelope.Time = d.reply.timeMS
		envelope.Remark = remark
		remark = ""
		d.builder.begin(envelope)
		for _, e := range byScope[scope] {
			if err := d.builder.addEvent(e, d.scores.GetBytes(e.sport)); err != nil {
				d.out.Reset()
				return err
			}
		}
	}
	if !d.reply.report.IsZero() {
		*d.out.Report() = d.reply.report
	}
	return nil
}

// configure sets up the builder, and says if it has had to infer something new.
func (d *decoder) configure(s *state, p *feed.Payload) (remark string) {
	b := &d.builder
	b.weight = 0
	b.detailsUsed = 0
	b.replyBytes = len(p.Data)
	b.nowMS = p.Time
	if d.recorded {
		b.nowMS = d.reply.timeMS
	}
	var (
		format string
		err    error
	)
	format, b.limits = readTopic(p.Topic)
	if b.format, err = odds.ParseFormat(format); err == nil || len(d.reply.outcomes) == 0 {
		return ""
	}
	if b.format = d.reply.inferFormat(); b.format.String() == s.Inferred {
		return ""
	}
	s.Inferred = b.format.String()
	return "the prices look " + s.Inferred + ", and are read so: to say otherwise, give --odds-format, or odds_format in a feed"
}

// scopeOf works out from a recorded event what it was asked for as.
func (d *decoder) scopeOf(p *feed.Payload, e *event) string {
	switch {
	case !d.recorded:
		return p.Stream
	case d.reply.single:
		return propsScope(string(e.sport), string(e.id))
	}
	return string(e.sport)
}

func propsScope(sport, eventID string) string { return sport + "/" + eventID }

// addVanished takes a recorded reply with no event to answer the same call as the one
// before, and likewise the second of two replies that mix sports.
func addVanished(s *state, byScope map[string][]*event) {
	before := s.Sports
	if len(byScope) > 0 {
		s.Sports = slices.Sorted(maps.Keys(byScope))
	}
	if len(byScope) == 1 || len(byScope) > 1 && len(before) == 1 {
		return
	}
	for _, sport := range before {
		if _, listed := byScope[sport]; !listed {
			byScope[sport] = nil
		}
	}
}

func (d *decoder) snapshot(s *state, scope string) *feed.Envelope {
	s.Seq++
	e := d.out.Add(feed.Snapshot, scope)
	e.Epoch = 1
	e.Seq = s.Seq
	e.Routine = true
	e.OpenByDefault = true
	e.AbsentGraceMS = absentGraceMS
	return e
}

// declareLoss suspends the scope of an unreadable reply, which in a recording could be any.
func (d *decoder) declareLoss(scope string) {
	if !d.recorded {
		d.out.Add(feed.Loss, scope)
		return
	}
	for scope := range d.scopes.Keys() {
		d.out.Add(feed.Loss, scope)
	}
}
