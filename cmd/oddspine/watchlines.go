package main

import (
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/screen"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

func printEvents(out, notes io.Writer, events iter.Seq[client.Event], format odds.Format) (err error) {
	type removal struct {
		Type     string `json:"type"`
		Market   string `json:"market"`
		Revision uint64 `json:"revision"`
	}
	var line []byte
	reporter := newLinkReporter(notes)
	for e := range events {
		switch e.Kind {
		case client.Changed:
			reporter.report(e)
			line = append(e.Quote.AppendJSON(line[:0], market.View{Format: format}), '\n')
			_, err = out.Write(line)
		case client.Removed:
			err = printJSON(out, removal{"removed", e.Market, e.Revision})
		default:
			reporter.report(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// linkReporter reports connections and feeds, and leaves out what is no news.
type linkReporter struct {
	out io.Writer
	// reported holds the causes given in this outage.
	reported map[string]bool
	// expired and recorded hold the feeds that were reported as such.
	expired, recorded map[string]bool
}

func newLinkReporter(out io.Writer) *linkReporter {
	return &linkReporter{out: out, reported: map[string]bool{}, expired: map[string]bool{}, recorded: map[string]bool{}}
}

func (t *linkReporter) report(e client.Event) {
	const maxCauses = 32
	var note string
	switch {
	case e.Kind == client.Changed && e.Quote.Recorded && !t.recorded[e.Quote.Feed]:
		t.recorded[e.Quote.Feed] = true
		note = "feed " + e.Quote.Feed + " plays a recording: its prices are from the past"
	case e.Kind == client.Synced:
		clear(t.reported)
		note = "connected to " + e.Gateway
		if e.Replay {
			note += ", which plays a replay"
		}
	case e.Kind == client.Disconnected && !t.reported[e.Err.Error()] && len(t.reported) < maxCauses:
		t.reported[e.Err.Error()] = true
		note = fmt.Sprintf("disconnected from %v", e.Err)
	case e.Kind == client.Expired && !t.expired[e.Feed]:
		t.expired[e.Feed] = true
		note = "feed " + e.Feed + " expired: do not use its prices"
	case e.Kind == client.Renewed && t.expired[e.Feed]:
		delete(t.expired, e.Feed)
		note = "feed " + e.Feed + " renewed"
	default:
		return
	}
	fmt.Fprintln(t.out, time.Now().Format(time.TimeOnly), screen.Clean(note))
}
