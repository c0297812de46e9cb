package log

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// The first byte of a reply says what the rest is.
const (
	replyLast      = 0
	replyMore      = 1
	replyRefusal   = 2
	replyNoHistory = 3
)

// Check asks the writer for a verdict. An error means no bet.
func (s *Shard) Check(ctx context.Context, check market.Check) (market.Verdict, error) {
	var verdict market.Verdict
	request, err := json.Marshal(check)
	if err != nil {
		return verdict, err
	}
	m, err := s.conn.RequestWithContext(ctx, s.askSubject("check"), request)
	var body []byte
	if err == nil {
		body, _, err = openReply(m)
	}
	if err == nil {
		err = json.Unmarshal(body, &verdict)
	}
	if err != nil {
		return market.Verdict{}, fmt.Errorf("the writer of shard %s gave no verdict: %w", s.name, err)
	}
	return verdict, nil
}

// Page asks the writer for the page that token names.
func (s *Shard) Page(ctx context.Context, token uint64) (*record.Page, error) {
	data, err := s.askInParts(ctx, s.askSubject("page"), pack.Uint(nil, token))
	if err != nil {
		return nil, fmt.Errorf("the writer of shard %s gave no state: %w", s.name, err)
	}
	return parsePage(data)
}

type historyRequest struct {
	Query  market.HistoryQuery `json:"query"`
	Format odds.Format         `json:"format"`
	// Lines, unless nil, takes the place of Query.
	Lines *LinesRequest `json:"lines,omitempty"`
}

// ErrRefused means that the writer has answered, and the answer is no.
var ErrRefused = errors.New("the writer refused")

// refusalError is an error of some kind in the writer's words.
type refusalError struct {
	text string
	kind error
}

func (e refusalError) Error() string { return e.text }

func (e refusalError) Unwrap() error { return e.kind }

// History asks the writer for a market.History as JSON, or fails with market.ErrNoHistory.
func (s *Shard) History(ctx context.Context, query market.HistoryQuery, format odds.Format) ([]byte, error) {
	return s.askForHistory(ctx, historyRequest{Query: query, Format: format})
}

func (s *Shard) askForHistory(ctx context.Context, asked historyRequest) ([]byte, error) {
	request, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	data, err := s.askInParts(ctx, s.askSubject("history"), request)
	if err != nil && !errors.Is(err, market.ErrNoHistory) {
		return nil, fmt.Errorf("the writer of shard %s gave no history: %w", s.name, err)
	}
	return data, err
}

// Order passes an operator's command to the writer.
func (s *Shard) Order(ctx context.Context, request []byte) ([]byte, error) {
	reply, err := s.askInParts(ctx, s.askSubject("order"), request)
	if err != nil && !errors.Is(err, ErrRefused) {
		return nil, fmt.Errorf("the writer of shard %s did not answer: %w", s.name, err)
	}
	return reply, err
}

// askInParts gathers a reply that may be larger than one message.
func (s *Shard) askInParts(ctx context.Context, subject string, request []byte) ([]byte, error) {
	inbox, err := s.conn.SubscribeSync(s.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }() // It fails only on a closed connection.
	if err := s.conn.PublishRequest(subject, inbox.Subject, request); err != nil {
		return nil, err
	}
	var whole []byte
	for more := true; more; {
		m, err := inbox.NextMsgWithContext(ctx)
		if err != nil {
			return nil, err
		}
		var body []byte
		if body, more, err = openReply(m); err != nil {
			return nil, err
		}
		if whole == nil {
			whole = body
		} else {
			whole = append(whole, body...)
		}
	}
	// NATS may drop a message, so the reply opens with its length.
	r := pack.NewReader(whole)
	return r.Bytes(), r.Err()
}

func openReply(m *nats.Msg) (body []byte, more bool, err error) {
	switch {
	case len(m.Data) == 0:
		return nil, false, pack.ErrDamaged
	case m.Data[0] == replyRefusal:
		return nil, false, refusalError{string(m.Data[1:]), ErrRefused}
	case m.Data[0] == replyNoHistory:
		return nil, false, refusalError{string(m.Data[1:]), market.ErrNoHistory}
	}
	return m.Data[1:], m.Data[0] == replyMore, nil
}
