package log

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Writer answers gateways' requests. Its methods must not block, and call reply
// at most once, from any goroutine.
type Writer interface {
	Check(check market.Check, reply func(market.Verdict, error))
	Page(token uint64, reply func(*record.Page, error))
	History(query market.HistoryQuery, reply func(*market.History, error))
	Lines(request LinesRequest, reply func(*market.Lines, error))
	// Order takes an operator's command, in a form that only writers know.
	Order(request []byte, reply func([]byte, error))
}

// Answer passes the shard's requests to w until stop is called. A reply that
// cannot be sent is left to the asker's timeout.
func (s *Shard) Answer(w Writer) (stop func(), err error) {
	var subscriptions []*nats.Subscription
	for what, answer := range map[string]func(Writer, *nats.Msg){
		"check": answerCheck, "page": answerPage, "history": answerHistory, "order": answerOrder,
	} {
		subscription, failure := s.conn.Subscribe(s.askSubject(what), func(m *nats.Msg) { answer(w, m) })
		subscriptions = append(subscriptions, subscription)
		err = errors.Join(err, failure)
	}
	stop = func() {
		for _, subscription := range subscriptions {
			_ = subscription.Unsubscribe() // It fails only if it has ended already.
		}
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("listen for requests to shard %s: %w", s.name, err)
	}
	_ = s.conn.FlushTimeout(beatTimeout) // A connection that is down subscribes when it is back.
	return stop, nil
}

func answerCheck(w Writer, m *nats.Msg) {
	var check market.Check
	if err := json.Unmarshal(m.Data, &check); err != nil {
		refuse(m, err)
		return
	}
	w.Check(check, func(verdict market.Verdict, err error) {
		var body []byte
		if err == nil {
			body, err = json.Marshal(verdict)
		}
		if err != nil {
			refuse(m, err)
			return
		}
		respond(m, replyLast, body)
	})
}

func answerPage(w Writer, m *nats.Msg) {
	r := pack.NewReader(m.Data)
	token := r.Uint()
	if r.Err() != nil {
		refuse(m, r.Err())
		return
	}
	w.Page(token, func(page *record.Page, err error) {
		if err != nil {
			refuse(m, err)
			return
		}
		respondInParts(m, packPage(page))
	})
}

func answerHistory(w Writer, m *nats.Msg) {
	var request historyRequest
	if err := json.Unmarshal(m.Data, &request); err != nil {
		refuse(m, err)
		return
	}
	if request.Lines != nil {
		w.Lines(*request.Lines, historyReply[*market.Lines](m, request.Format))
	} else {
		w.History(request.Query, historyReply[*market.History](m, request.Format))
	}
}

func historyReply[T interface {
	AppendJSON([]byte, odds.Format) []byte
}](m *nats.Msg, format odds.Format) func(T, error) {
	return func(h T, err error) {
		switch {
		case errors.Is(err, market.ErrNoHistory):
			respond(m, replyNoHistory, []byte(err.Error()))
		case err != nil:
			refuse(m, err)
		default:
			respondInParts(m, h.AppendJSON(nil, format))
		}
	}
}

func answerOrder(w Writer, m *nats.Msg) {
	w.Order(m.Data, func(body []byte, err error) {
		if err != nil {
			refuse(m, err)
			return
		}
		respondInParts(m, body)
	})
}

func respondInParts(m *nats.Msg, body []byte) {
	rest := pack.Text(nil, body)
	for ; len(rest) > chunkBytes; rest = rest[chunkBytes:] {
		respond(m, replyMore, rest[:chunkBytes])
	}
	respond(m, replyLast, rest)
}

func refuse(m *nats.Msg, cause error) { respond(m, replyRefusal, []byte(cause.Error())) }

func respond(m *nats.Msg, kind byte, body []byte) {
	_ = m.Respond(append([]byte{kind}, body...))
}
