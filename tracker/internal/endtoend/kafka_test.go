package endtoend

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/oddspine/oddspine/internal/testenv"
)

const topic = "link-updates"

func TestOnApacheKafka(t *testing.T) {
	testenv.SkipUnderRace(t)
	t.Parallel()
	b := startBroker(t)
	trust := fmt.Sprintf("ca-file: %q", b.path("certificate.pem"))
	login := func(mechanism, password string) string {
		return fmt.Sprintf("sasl: {mechanism: %s, username: %s, password: %s}", mechanism, kafkaUser, password)
	}
	secured := func(mechanism, password string) string { return "tls: {" + trust + "}, " + login(mechanism, password) }
	start := func(t *testing.T, transport, address, keys string) *news {
		s := newSite(t, layout{access: "SQL", transport: transport, env: []string{"KAFKA=" + address}, settings: b.settings(keys)})
		n := &news{site: s, chat: s.telegram.Chat(42, "en")}
		s.trackRepository(n.chat)
		return n
	}

	t.Run("faults", func(t *testing.T) {
		n := start(t, "Kafka", b.secured, secured("SCRAM-SHA-512", kafkaPassword))
		n.onlyByKafka("the start")
		n.checkDeadLetter(b)
		n.deleteTopic(b)
		n.onlyByKafka("the topic was deleted")

		b.kill()
		before := n.sentBy("HTTP")
		n.add(3)
		n.arrives("the broker was killed")
		eventually(t, "HTTP stands in", func() bool { return n.sentBy("HTTP") >= before+3 })
		n.httpCut.Store(true)
		n.add(3)
		b.start()
		n.onlyByKafka("the broker came back")
	})

	// In these HTTP goes first, so Kafka is the fallback.
	for name, c := range map[string]struct{ address, keys string }{
		"plain":       {b.secured, secured("PLAIN", kafkaPassword)},
		"scram-256":   {b.secured, secured("SCRAM-SHA-256", kafkaPassword)},
		"certificate": {b.mutual, fmt.Sprintf("tls: {%s, cert-file: %q, key-file: %q}", trust, b.path("certificate.pem"), b.path("key.pem"))},
	} {
		t.Run(name, func(t *testing.T) {
			start(t, "HTTP", c.address, fmt.Sprintf("%s, topic: %s, group: %[2]s", c.keys, name)).onlyByKafka("HTTP was cut")
		})
	}

	for cause, keys := range map[string]string{
		"SASL_AUTHENTICATION_FAILED":   secured("SCRAM-SHA-512", "wrong-"+secret),
		"failed to verify certificate": "tls: {enabled: true}, " + login("PLAIN", kafkaPassword),
	} {
		t.Run(cause, func(t *testing.T) {
			n := start(t, "Kafka", b.secured, keys)
			n.add(1)
			n.arrives("Kafka refused")
			eventually(t, "the bot logs the cause", func() bool { return strings.Contains(n.bot.log(), cause) })
			if n.sentBy("Kafka") > 0 {
				t.Error("an update went by Kafka")
			}
		})
	}
}

func (s *site) sentBy(transport string) float64 {
	return s.scrapper.sum(`transport_sends_total.*result="sent",transport="` + transport)
}

// onlyByKafka wants all news so far to have come once, and some more to come while HTTP is cut.
func (n *news) onlyByKafka(after string) {
	n.t.Helper()
	n.httpCut.Store(true)
	defer n.httpCut.Store(false)
	n.add(3)
	if most := n.arrives(after); most > 1 {
		n.t.Errorf("after %s an issue came %d times", after, most)
	}
}

func (s *site) checkDeadLetter(b *broker) {
	const malformed = "{not json"
	client := b.client(kgo.ConsumeTopics(topic + "-dead"))
	defer client.Close()
	ctx, cancel := context.WithTimeout(s.t.Context(), waitTimeout)
	defer cancel()
	must(s.t, client.ProduceSync(ctx, &kgo.Record{Topic: topic, Value: []byte(malformed)}).FirstErr())
	var letters []*kgo.Record
	for len(letters) == 0 {
		must(s.t, ctx.Err())
		letters = client.PollRecords(ctx, 1).Records()
	}
	if letter := letters[0]; string(letter.Value) != malformed || !strings.Contains(string(letter.Headers[0].Value), "not a LinkUpdate") {
		s.t.Errorf("the dead letter is %q with %q", letter.Value, letter.Headers)
	}
}

// deleteTopic returns once the old topic is gone. The next client to ask for it makes it anew.
func (s *site) deleteTopic(b *broker) {
	client := b.client()
	defer client.Close()
	deletion := kmsg.DeleteTopicsRequest{TimeoutMillis: 30_000, Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: new(topic)}}}
	deleted, err := deletion.RequestWith(s.t.Context(), client)
	must(s.t, err)
	must(s.t, kerr.ErrorForCode(deleted.Topics[0].ErrorCode))
	eventually(s.t, "the broker has dropped the topic", func() bool {
		lookup := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: new(topic)}}}
		found, err := lookup.RequestWith(s.t.Context(), client)
		return err == nil && found.Topics[0].TopicID != deleted.Topics[0].TopicID
	})
}
