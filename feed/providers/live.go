package providers

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
)

const defaultMaxMessageBytes = 32 << 20

func openLive(k *kind, config Config) (*Provider, error) {
	secrets := &link.Secrets{}
	options := adapter.NewOptions(config.Options, secrets)
	live, err := k.Connect(adapter.Config{
		Target: config.Target, TTL: config.TTL, MaxMessageBytes: cmp.Or(config.MaxMessageBytes, defaultMaxMessageBytes),
		TLS: authorities(options), Options: options, Secrets: secrets, Logger: secrets.RedactingLogger(config.Logger),
	})
	// A misspelt key comes first, since it explains why another is missing.
	if err := cmp.Or(options.Unknown(), options.Err(), err); err != nil {
		return nil, errors.New(secrets.Redact(err.Error()))
	}
	return &Provider{
		Connection: redactingConnection{live.Connection, secrets}, TTL: live.TTL, Target: live.Target, ProviderEpochs: live.ProviderEpochs,
	}, nil
}

// authorities returns nil unless the user trusts their own in place of the system's.
func authorities(options *adapter.Options) *tls.Config {
	pem := options.File("ca_file")
	if pem == nil {
		return nil
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		options.Fail("ca_file", "it holds no PEM certificate")
	}
	return &tls.Config{RootCAs: pool, MinVersion: tls.VersionTLS12}
}

// redactingConnection keeps a feed's secrets out of the journal and of errors, whatever its
// provider echoes.
type redactingConnection struct {
	feed.Connection
	secrets *link.Secrets
}

// Run implements feed.Connection.
func (d redactingConnection) Run(ctx context.Context, sink feed.Sink) error {
	if err := d.Connection.Run(ctx, redactingSink{sink, d.secrets}); err != nil {
		return errors.New(d.secrets.Redact(err.Error()))
	}
	return nil
}

type redactingSink struct {
	feed.Sink
	secrets *link.Secrets
}

// Down implements feed.Sink.
func (d redactingSink) Down(stream, cause string) { d.Sink.Down(stream, d.secrets.Redact(cause)) }

// Deliver implements feed.Sink.
func (d redactingSink) Deliver(p *feed.Payload) error {
	p.Data = d.secrets.Scrub(p.Data)
	if p.Problem != "" {
		p.Problem = d.secrets.Redact(p.Problem)
	}
	return d.Sink.Deliver(p)
}
