// Package uof stands in for Sportradar's Unified Odds Feed in tests: a real RabbitMQ
// behind a proxy that can cut links, the REST API, and two producers with a match each.
package uof

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// The producers.
const (
	Live     = 1
	Prematch = 3
)

const (
	aliveEvery = 100 * time.Millisecond
	aliveKey   = "-.-.-.alive.-.-.-.-"
)

// Refusal is how the provider turns customers away.
type Refusal int

// The refusals.
const (
	Welcome Refusal = iota
	// RateLimited answers every call with 429.
	RateLimited
	// Banned refuses log-ins at the broker.
	Banned
	// WrongToken refuses the token everywhere.
	WrongToken
	// RecoveryFailing answers recovery requests with 503.
	RecoveryFailing
	// RecoveryHanging accepts recovery requests and sends nothing for them.
	RecoveryHanging
	// NamesHanging never answers a call for descriptions of markets or for fixtures.
	NamesHanging
)

// Provider is one account's view of the feed.
type Provider struct {
	// BrokerURL and APIURL use TLS, with the certificate in CAFile.
	Token, BrokerURL, APIURL, CAFile string

	t       testing.TB
	broker  *Broker
	account int
	channel *amqp.Channel
	running sync.WaitGroup

	mu           sync.Mutex
	links        map[net.Conn]bool
	markets      []*market
	changes      int
	subscribed   map[int]bool
	silent       bool
	refusal      Refusal
	refusals     int
	recoveries   []Recovery
	homeName     string
	start        int64
	fixtureCalls int
	// extras are the producers besides Live and Prematch.
	extras    []int
	bulk      Bulk
	bulkTook  time.Duration
	replaying bool
	// heldAlives is nil unless they are being held up.
	heldAlives []string
}

// Start runs a provider on one of the broker's accounts until the test ends.
func (b *Broker) Start(t testing.TB) *Provider {
	t.Helper()
	account := int(b.taken.Add(1)) - 1
	if account >= b.accounts {
		t.Fatalf("the broker has only %d accounts", b.accounts)
	}
	p := &Provider{
		Token: token(account), CAFile: filepath.Join(t.TempDir(), "ca.pem"), t: t, broker: b, account: account,
		links: map[net.Conn]bool{}, subscribed: map[int]bool{}, markets: openingMarkets(), homeName: firstHome, start: FirstStart,
	}
	conn, err := b.dial(account)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	p.channel, err = conn.Channel()
	check(t, err)
	check(t, p.channel.ExchangeDeclare(exchange, "topic", false, false, false, false, nil))

	api := httptest.NewTLSServer(p.routes())
	t.Cleanup(api.Close)
	check(t, os.WriteFile(p.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw}), 0o600))
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: api.TLS.Certificates})
	check(t, err)
	p.APIURL = api.URL + "/v1"
	p.BrokerURL = "amqps://" + listener.Addr().String()

	var accepting sync.WaitGroup
	accepting.Go(func() { p.accept(listener) })
	p.running.Go(p.sendAlives)
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		p.Disconnect()
		p.running.Wait()
	})
	return p
}

func (p *Provider) sendAlives() {
	for tick := time.Tick(aliveEvery); ; {
		select {
		case <-p.t.Context().Done():
			return
		case <-tick:
		}
		p.mu.Lock()
		// The account does not have producer 6.
		for _, producer := range slices.Concat(p.extras, []int{Prematch, Live, 6}) {
			subscribed := 0
			if p.subscribed[producer] {
				subscribed = 1
			}
			alive := fmt.Sprintf(`<alive product="%d" timestamp="%d" subscribed="%d"/>`, producer, now(), subscribed)
			if p.heldAlives != nil {
				p.heldAlives = append(p.heldAlives, alive)
			} else {
				p.publish(aliveKey, alive)
			}
		}
		p.mu.Unlock()
	}
}

func now() int64 { return time.Now().UnixMilli() }

func (p *Provider) publish(key, body string) {
	if p.silent {
		return
	}
	message := amqp.Publishing{Headers: amqp.Table{"timestamp_in_ms": now()}, Body: []byte(`<?xml version="1.0" encoding="UTF-8"?>` + body)}
	if err := p.channel.Publish(exchange, key, false, false, message); err != nil {
		p.t.Errorf("the stand-in could not publish: %v", err)
	}
}

// Silence loses all that the producers send, or ends that.
func (p *Provider) Silence(on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.silent = on
}

// HoldAlives holds them up on their way, or lets them go on with their first dates.
func (p *Provider) HoldAlives(on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, alive := range p.heldAlives {
		p.publish(aliveKey, alive)
	}
	p.heldAlives = nil
	if on {
		p.heldAlives = []string{}
	}
}

// Unsubscribe does what a producer's restart does: it sends no odds until a recovery.
func (p *Provider) Unsubscribe(producer int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.subscribed[producer] = false
}

// Refuse sets how customers are answered from now on.
func (p *Provider) Refuse(how Refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusal = how
}

// Refusals counts the calls and log-ins that were turned away.
func (p *Provider) Refusals() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refusals
}
