package kalshi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/internal/backoff"
)

// exchangeStatus says whether the exchange trades. The zero value says that it does.
type exchangeStatus struct {
	Halted bool `json:"halted,omitempty"`
	// Indexes overrides Halted for the exchange's shards that it lists.
	Indexes []indexStatus `json:"indexes,omitempty"`
}

type indexStatus struct {
	Index  int  `json:"index"`
	Halted bool `json:"halted,omitempty"`
}

const maxIndexes = 1024

func readStatus(body []byte) (exchangeStatus, error) {
	var reply struct {
		Exchange *bool `json:"exchange_active"`
		Trading  bool  `json:"trading_active"`
		Indexes  []struct {
			Index    int  `json:"exchange_index"`
			Exchange bool `json:"exchange_active"`
			Trading  bool `json:"trading_active"`
		} `json:"exchange_index_statuses"`
	}
	if wire.Unmarshal(body, &reply) != nil || reply.Exchange == nil || len(reply.Indexes) > maxIndexes {
		return exchangeStatus{Halted: true}, errors.New("the exchange's status is in a shape that we do not know")
	}
	status := exchangeStatus{Halted: !*reply.Exchange || !reply.Trading}
	for _, i := range reply.Indexes {
		// The flags at the top speak for index 0 as well.
		status.Indexes = append(status.Indexes, indexStatus{i.Index, !i.Exchange || !i.Trading || i.Index == 0 && status.Halted})
	}
	return status, nil
}

func (e *exchangeStatus) halts(index int) bool {
	if i := slices.IndexFunc(e.Indexes, func(s indexStatus) bool { return s.Index == index }); i >= 0 {
		return e.Indexes[i].Halted
	}
	return e.Halted
}

// fetchStatus takes a readable body whatever its HTTP status: during maintenance
// that is a 5xx.
func (s *session) fetchStatus(ctx context.Context) (body []byte, asOf time.Time, err error) {
	reply, err := s.status.Do(ctx, rest.Request{Path: []string{"exchange", "status"}, Sign: s.signer.sign})
	if err != nil {
		return nil, asOf, err
	}
	if _, err := readStatus(reply.Body); err != nil {
		return nil, asOf, cmp.Or(reply.Err(), err)
	}
	if reply.Age() > s.ttl {
		return nil, asOf, fmt.Errorf("GET /exchange/status: a cache gave a reply that is %s old", reply.Age())
	}
	return reply.Body, reply.AsOf(), nil
}

// watchStatus delivers each change of status. A pause leaves books in place and
// pings flowing, so not knowing the status for a TTL counts as one.
func (s *session) watchStatus(ctx context.Context, last []byte, known time.Time) {
	for backoff.Sleep(ctx, s.statusEvery) {
		body, asOf, err := s.fetchStatus(ctx)
		if err == nil && asOf.Before(known) {
			err = errors.New("a cache gave an older reply than the last")
		}
		switch {
		case err == nil:
			known = asOf
			if !bytes.Equal(body, last) {
				last = body
				s.deliver(&feed.Payload{Topic: topicStatus, Data: body})
			}
		case ctx.Err() == nil && last != nil && time.Since(known) > s.ttl:
			last = nil
			s.deliver(&feed.Payload{Topic: topicStatus, Problem: fmt.Sprintf("the exchange's status is unknown, so no market is open: %v", err)})
		}
	}
}

func (d *decoder) takeStatus(p *feed.Payload) error {
	status, err := readStatus(p.Data)
	if p.Problem != "" {
		err = errors.New(p.Problem)
	}
	if was := d.exchange.Edit(""); was.Halted != status.Halted || !slices.Equal(was.Indexes, status.Indexes) {
		*was = status
		d.restateAll()
	}
	return err
}
