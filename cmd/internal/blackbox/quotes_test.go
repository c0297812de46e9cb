//go:build linux

package blackbox

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// consumeQuotes follows the public stream with a stock client.
func (s *site) consumeQuotes() *view {
	v := newView("the consumer", s.judge)
	conn, err := nats.Connect(s.nats[0].address, nats.Timeout(waitTimeout))
	must(s.t, err)
	s.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(s.t, err)
	var consumer jetstream.Consumer
	s.try("a consumer", func() (err error) {
		consumer, err = js.OrderedConsumer(s.briefly(), quotesStream, jetstream.OrderedConsumerConfig{})
		return err
	})
	consuming, err := consumer.Consume(func(m jetstream.Msg) {
		text := string(m.Data())
		if strings.HasPrefix(m.Subject(), "oddspine.beats.") {
			text = `{"type":"heartbeat",` + text[1:]
		} else if !strings.Contains(text, `"type":`) {
			text = `{"type":"quote",` + text[1:]
		}
		s.judge.locked(func() { v.apply(json.RawMessage(text), time.Now()) })
	})
	must(s.t, err)
	s.t.Cleanup(consuming.Stop)
	return v
}

func TestPublishedQuotesOutliveATakeover(t *testing.T) {
	s := newShortSite(t)
	s.startNATSCluster(false)
	p := s.startProvider("acme")
	writer := s.serve("writer", p, "--role", "writer", "--publish-quotes")
	if replicas := s.awaitStream(quotesStream).Config.Replicas; replicas != 3 {
		t.Errorf("the quotes have %d replicas on a cluster", replicas)
	}
	standby := s.serve("standby", p, "--role", "standby", "--publish-quotes")
	// This one is there to see the same states at the same revisions.
	client, consumer := s.watch("the client", standby), s.consumeQuotes()
	s.await("published quotes", func() bool { return consumer.open(p, time.Time{}) })
	s.awaitOpen(p, client)
	standby.awaitStandby()
	term := writer.status().Term
	s.hold(writer.self, p.market(heldMarket))

	death := writer.kill()
	s.await("the standby's quotes", func() bool { return consumer.open(p, death) && consumer.quote(p.market(heldMarket)).held() })
	s.awaitOpen(p, client)
	s.judge.locked(func() { s.judge.outlived(term, death, beatLife) })
}
