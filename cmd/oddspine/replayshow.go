package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/jobs"
)

// show passes results on as they are to a program, and otherwise puts each line into words.
func (o *replayOptions) show(out io.Writer, results io.Reader) error {
	if o.json || o.order.Output != "" {
		_, err := io.Copy(out, results)
		return err
	}
	for lines := bufio.NewReader(results); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		var text string
		if err == nil {
			text, err = o.describe(line)
		}
		if err == nil {
			_, err = io.WriteString(out, text)
		}
		if err != nil {
			return err
		}
	}
}

func (o *replayOptions) describe(line []byte) (string, error) {
	if kind := o.order.Kind; kind == jobs.Raw || kind == jobs.Check || kind == jobs.Unreadable {
		var entry replay.Entry
		if err := json.Unmarshal(line, &entry); err != nil {
			return "", err
		}
		return describeEntry(&entry), nil
	}
	q, err := market.ParseQuote(line, o.order.Format)
	if err != nil {
		return "", err
	}
	if o.order.Kind == jobs.Quotes {
		return describeRevision(q, o.order.Format), nil
	}
	var standing struct {
		Usable bool            `json:"usable"`
		Why    replay.Unusable `json:"why"`
	}
	err = json.Unmarshal(line, &standing)
	verdict := map[replay.Unusable]string{
		replay.NotRunning: "NOT USABLE: the service was not running", replay.NotOpen: "NOT USABLE",
		replay.Expired: "NOT USABLE: it had expired at " + replayTime(q.ExpiresAt),
	}[standing.Why]
	if standing.Usable {
		verdict = "usable"
	}
	return describeWholeQuote(q, verdict, o.order.Format), err
}

func stateOfQuote(q *market.Quote) string {
	state := q.Status.String()
	if q.Reasons != 0 {
		state += " (" + q.Reasons.String() + ")"
	}
	if q.InPlay {
		state += ", in play"
	}
	return state
}

// describeRevision gives the best prices on one line.
func describeRevision(q *market.Quote, format odds.Format) string {
	best := func(levels []market.Level) string {
		if len(levels) == 0 {
			return "-"
		}
		return levels[0].Price.Text(format)
	}
	text := fmt.Sprintf("%s  %d  %s  %s", replayTime(q.IngestTime), q.Revision, q.Market, stateOfQuote(q))
	for _, s := range q.Selections {
		text += "  " + s.ID + " " + best(s.Back)
		if len(s.Lay) > 0 {
			text += "|" + best(s.Lay)
		}
		if s.Status != market.SelectionActive {
			text += " (" + s.Status.String() + ")"
		}
	}
	return printable(text) + "\n"
}

func describeWholeQuote(q *market.Quote, verdict string, format odds.Format) string {
	ladder := func(side string, levels []market.Level) (text string) {
		for _, level := range levels {
			text += " " + level.Price.Text(format)
			if level.Size.String() != "" {
				text += " (" + level.Size.String() + ")"
			}
		}
		if text == "" {
			return ""
		}
		return "  " + side + text
	}
	lines := []string{
		strings.TrimSuffix(q.Market+": "+stateOfQuote(q)+"; "+verdict, "; "),
		"  " + strings.Trim(q.Event.Name+", "+q.Name, ", "),
		fmt.Sprintf("  revision %d of %s, from %s at epoch %d, seq %d", q.Revision, replayTime(q.IngestTime), cmp.Or(q.Source, q.Feed), q.Epoch, q.Seq),
	}
	names := make([]string, len(q.Selections))
	width := 0
	for i, s := range q.Selections {
		names[i] = strings.TrimSpace(s.ID + " " + s.Name)
		width = max(width, len([]rune(names[i])))
	}
	for i, s := range q.Selections {
		lines = append(lines, fmt.Sprintf("  %-*s  %s%s%s", width, names[i], s.Status, ladder("back", s.Back), ladder("lay", s.Lay)))
	}
	var text strings.Builder
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			text.WriteString(printable(line) + "\n")
		}
	}
	return text.String() + "\n"
}

// describeEntry gives a heading that starts with #, and then what the input held.
func describeEntry(e *replay.Entry) string {
	heading := fmt.Sprintf("# %d  %s  %s", e.Position, replayTime(e.Time), strings.TrimSpace(e.Feed+" "+e.Kind))
	if e.File != "" {
		heading += fmt.Sprintf("  %s:%d", e.File, e.Line)
	} else if e.Stream != "" {
		heading += "  stream " + e.Stream
	}
	for _, part := range [][2]string{{"  topic ", e.Topic}, {"  role: ", string(e.Role)}, {"  problem: ", e.Problem}} {
		if part[1] != "" {
			heading += part[0] + part[1]
		}
	}
	body := e.Data
	switch steers := func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsGraphic(r) }; {
	case e.Record != nil:
		body = describeRecord(e)
	case e.Settings != nil:
		body = inJSON(e.Settings)
	case e.Command != nil:
		body = inJSON(e.Command)
	case e.DataBase64 != nil || strings.ContainsFunc(body, steers) || strings.HasPrefix(body, "#") || strings.Contains(body, "\n#"):
		heading += "  (quoted)"
		body = strconv.Quote(body + string(e.DataBase64))
	}
	if body != "" {
		body += "\n"
	}
	return printable(heading) + "\n" + body
}

// inJSON is for what was itself read from JSON.
func inJSON[T any](value T) string {
	text, _ := json.Marshal(value)
	return printable(string(text))
}

func describeRecord(e *replay.Entry) string {
	checks, verdicts := []market.Check{e.Check}, []market.Verdict{e.Verdict}
	lines := []string{"asked: " + inJSON(e.Check)}
	if legs := e.Check.Legs; len(legs) > 0 && len(legs) == len(e.Verdict.Legs) {
		checks, verdicts = legs, e.Verdict.Legs
		lines = append(lines, "rejected as a whole: "+string(e.Verdict.Reason))
		if e.Verdict.Accepted {
			lines[1] = "accepted as a whole"
		}
	}
	for i := range checks {
		lines = append(lines, printable(describeVerdict(&checks[i], verdicts[i])))
	}
	if e.Provisional {
		lines = append(lines, "This was before the bet delay. Only the next verdict with this ref accepts the bet.")
	}
	if len(e.Quotes) != len(checks) {
		return strings.Join(append(lines, fmt.Sprintf("The quotes that it met: oddspine replay --at %d --market ID", e.Position)), "\n")
	}
	for i, judged := range e.Quotes {
		// A market that was unknown has null.
		if q, err := market.ParseQuote(judged, checks[i].Format); err == nil {
			lines = append(lines, strings.TrimSpace(describeWholeQuote(q, "", checks[i].Format)))
		}
	}
	return strings.Join(lines, "\n")
}
