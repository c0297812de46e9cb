package replay

import (
	"context"
	"fmt"
	"io"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market/engine"
)

// Payloads writes a feed's payloads in a range as a recording, with the losses of its links, and returns how many.
func (j Journal) Payloads(ctx context.Context, sel Selection, out io.Writer) (Report, int64, error) {
	s, err := j.intervalOf(&sel)
	if err != nil {
		return Report{}, 0, err
	}
	w := j.walk(s, sel)
	c := &capturer{out: out}
	w.afterStep = func(in *engine.Input, _ *engine.Output) error {
		settings, found := w.engine.FeedSettings(sel.Feed)
		switch {
		case !found || in.Feed != sel.Feed && in.Kind != engine.Start:
			return nil
		case in.Position > s.after:
			return c.write(in, &settings)
		}
		return nil
	}
	err = w.runOnSelection(ctx)
	if err == nil && c.payloads == 0 {
		err = notFound("feed " + sel.Feed + " sent nothing in that range: " + j.describeSpan())
	}
	if s.after > 0 {
		w.report.Notes = append(w.report.Notes, "The export begins after the feed may have. Its markets open at their next snapshot in it.")
	}
	return w.report, c.payloads, err
}

// capturer turns one feed's inputs into a capture.
type capturer struct {
	out      io.Writer
	writer   *providers.CaptureWriter
	kind     string
	payloads int64
}

func (c *capturer) write(in *engine.Input, settings *engine.FeedSettings) error {
	switch {
	case in.Kind == engine.Message:
		return c.writePayload(in, settings)
	case c.writer == nil:
		return nil
	case in.Kind == engine.Start:
		return c.writer.Down(in.Time, "", "the writer started again")
	case in.Kind == engine.LinkDown && !settings.Recorded: // The end of a file suspends nothing.
		return c.writer.Down(in.Time, in.Payload.Stream, in.Cause)
	}
	return nil
}

func (c *capturer) writePayload(in *engine.Input, settings *engine.FeedSettings) error {
	if c.writer == nil {
		c.kind = settings.Kind
		c.writer = providers.NewCaptureWriter(c.out, c.kind)
	}
	if settings.Kind != c.kind {
		return fmt.Errorf("feed %s changed from the kind %s to %s at position %d: export each part with --from and --to",
			settings.Name, c.kind, settings.Kind, in.Position)
	}
	c.payloads++
	if settings.Recorded {
		return c.writer.Recorded(in.Time, &in.Payload)
	}
	return c.writer.Payload(in.Time, &in.Payload)
}
