package flow

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/pages"
)

const shortAckWait = 300 * time.Millisecond

var subjects = Subjects{From: "seen", To: "merged", Dead: "dead"}

// rig is a real NATS server with a stream for each of the subjects, named after it.
type rig struct {
	t      *testing.T
	ctx    context.Context
	broker *broker.Broker
	js     jetstream.JetStream
}

func newRig(t *testing.T) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	r := &rig{t: t, ctx: ctx}
	r.boot(broker.Config{Dir: t.TempDir()})
	for _, subject := range []string{subjects.From, subjects.To, subjects.Dead} {
		r.configure(jetstream.StreamConfig{Name: subject})
	}
	return r
}

func (r *rig) boot(place broker.Config) {
	var err error
	r.broker, err = broker.Start(place)
	check(r.t, err)
	r.t.Cleanup(r.broker.Close)
	r.js, err = jetstream.New(r.connect())
	check(r.t, err)
}

func (r *rig) configure(config jetstream.StreamConfig) {
	config.Storage = jetstream.MemoryStorage
	_, err := r.js.CreateOrUpdateStream(r.ctx, config)
	check(r.t, err)
}

func (r *rig) connect() *nats.Conn {
	conn, err := r.broker.Connect("test")
	check(r.t, err)
	r.t.Cleanup(conn.Close)
	return conn
}

// start runs the service until stop is called or the test ends.
func (r *rig) start(c Config) (stop func()) { return r.startOn(r.connect(), c) }

func (r *rig) startOn(conn *nats.Conn, c Config) (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	ended := make(chan error, 1)
	c.ackWait = shortAckWait
	go func() { ended <- RunJetStream(ctx, c, conn, subjects) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			r.t.Error(err)
		}
	})
	r.t.Cleanup(stop)
	return stop
}

// publish sends each line as a sighting.
func (r *rig) publish(lines string) {
	for line := range strings.Lines(lines) {
		_, err := r.js.Publish(r.ctx, subjects.From, []byte(line))
		check(r.t, err)
	}
}

func (r *rig) stream(name string) jetstream.Stream {
	stream, err := r.js.Stream(r.ctx, name)
	check(r.t, err)
	return stream
}

func (r *rig) await(what string, holds func() bool) {
	r.t.Helper()
	for tick := time.Tick(5 * time.Millisecond); !holds(); {
		select {
		case <-tick:
		case <-r.ctx.Done():
			r.t.Fatal("never saw " + what)
		}
	}
}

// settle waits until each consumer, of at least one, has acknowledged every sighting.
func (r *rig) settle() {
	r.t.Helper()
	r.await("every sighting acknowledged", func() bool {
		stream, all, settled := r.stream(subjects.From), 0, 0
		for info := range stream.ListConsumers(r.ctx).Info() {
			if all++; info.AckFloor.Stream == stream.CachedInfo().State.LastSeq && info.NumAckPending == 0 {
				settled++
			}
		}
		return all > 0 && settled == all
	})
}

func (r *rig) messages(name string) (messages []*jetstream.RawStreamMsg) {
	stream := r.stream(name)
	for state, i := stream.CachedInfo().State, uint64(0); i < state.Msgs; i++ {
		m, err := stream.GetMsg(r.ctx, state.FirstSeq+i)
		check(r.t, err)
		messages = append(messages, m)
	}
	return messages
}

func (r *rig) records() (records []pages.Page) {
	for _, m := range r.messages(subjects.To) {
		records = append(records, recordsIn(r.t, m.Data)...)
	}
	return records
}
