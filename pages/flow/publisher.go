package flow

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/pages"
)

const (
	publishTimeout = 5 * time.Second
	retryPause     = 500 * time.Millisecond
	// A wave is the messages that await JetStream's answer together.
	maxWaveMessages = 1024
	maxWaveBytes    = 4 << 20
)

// The headers of a dead letter.
const (
	errorHeader    = "Oddspine-Error"
	sequenceHeader = "Oddspine-Sequence"
	cutHeader      = "Oddspine-Cut-From"
)

// publisher is the transport on JetStream.
type publisher struct {
	// stop ends retries. A publication that is under way is still awaited.
	stop         context.Context
	js           jetstream.JetStream
	subjects     Subjects
	source       *jetstream.StreamInfo
	maxDeadBytes int
	logger       *slog.Logger
	// state is the state's identity. Another state's records are no repeats, even if they read the same.
	state string
}

// send puts no URL in a wave twice, so a record that is retried cannot land after a later one.
//
// A record's identity includes where its URL's previous one was stored. So if JetStream has forgotten
// that one and stores it again, this one is stored again too, and the newest still comes last.
func (p *publisher) send(records []pages.Page) error {
	storedAt := map[string]uint64{}
	for len(records) > 0 {
		var wave []*nats.Msg
		inWave := map[string]bool{}
		size := 0
		for _, record := range records {
			if inWave[record.URL] || len(wave) == maxWaveMessages || size >= maxWaveBytes {
				break
			}
			data := appendJSON(nil, record)
			identity := fmt.Appendf(nil, "%s %d %d %d %s", p.state, storedAt[record.URL], record.FirstSeenAt, record.SeenAt, record.URL)
			wave = append(wave, identified(p.subjects.To, data, identity))
			inWave[record.URL] = true
			size += len(data)
		}
		sequences, err := p.publish(wave)
		if err != nil {
			return err
		}
		for i, sequence := range sequences {
			storedAt[records[i].URL] = sequence
		}
		records = records[len(wave):]
	}
	return nil
}

// reject needs no outbox: the message comes again unless its dead letter was stored.
func (p *publisher) reject(m message, cause error) error {
	data := m.delivery.Data()
	origin := fmt.Appendf(nil, "%s %d %d", p.source.Config.Name, p.source.Created.UnixNano(), m.number)
	letter := identified(p.subjects.Dead, data[:min(len(data), p.maxDeadBytes)], origin)
	letter.Header.Set(errorHeader, cause.Error())
	letter.Header.Set(sequenceHeader, strconv.FormatUint(m.number, 10))
	if len(letter.Data) < len(data) {
		letter.Header.Set(cutHeader, strconv.Itoa(len(data)))
	}
	_, err := p.publish([]*nats.Msg{letter})
	return err
}

func (*publisher) done(batch []message) {
	for _, m := range batch {
		// An acknowledgement that is lost brings a repeat, which changes nothing.
		_ = m.delivery.Ack()
	}
}

// identified returns a message that JetStream drops if it has had one with this subject and identity.
func identified(subject string, data, identity []byte) *nats.Msg {
	hash := sha256.New()
	hash.Write([]byte(subject + " "))
	hash.Write(identity)
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{jetstream.MsgIDHeader: {hex.EncodeToString(hash.Sum(nil)[:16])}}}
}

// publish keeps trying until JetStream has stored the whole wave, or never can. It returns each
// message's sequence in the stream.
func (p *publisher) publish(wave []*nats.Msg) ([]uint64, error) {
	subject := wave[0].Subject
	sequences := make([]uint64, len(wave))
	for try := 1; ; try++ {
		switch err := p.attempt(wave, sequences); {
		case err == nil:
			if try > 1 {
				p.logger.Info("publishing again", "subject", subject)
			}
			return sequences, nil
		case errors.Is(err, nats.ErrMaxPayload), errors.Is(err, nats.ErrConnectionClosed):
			return nil, fmt.Errorf("publish on %s: %w", subject, err)
		case try == 1:
			p.logger.Warn("cannot publish; input waits while we keep trying", "subject", subject, "cause", err)
		}
		if !backoff.Sleep(p.stop, retryPause) {
			return nil, p.stop.Err()
		}
	}
}

// attempt publishes the messages whose sequence is still zero. It returns the cause of one failure.
func (p *publisher) attempt(wave []*nats.Msg, sequences []uint64) (cause error) {
	answers := make([]jetstream.PubAckFuture, len(wave))
	for i, m := range wave {
		if sequences[i] != 0 {
			continue
		}
		// The client writes its reply subject into the message that it is given.
		if answer, err := p.js.PublishMsgAsync(&nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data}); err != nil {
			cause = err
		} else {
			answers[i] = answer
		}
	}
	for i, answer := range answers {
		if answer == nil {
			continue
		}
		select {
		case ack := <-answer.Ok():
			sequences[i] = ack.Sequence
		case cause = <-answer.Err():
		}
	}
	return cause
}
