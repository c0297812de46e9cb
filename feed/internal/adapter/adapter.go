// Package adapter is the skeleton that every kind of feed is built on: how it is
// described, configured and told what to fetch, and how its decoder remembers.
package adapter

import (
	"crypto/tls"
	"log/slog"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/link"
)

// Kind describes one protocol.
type Kind struct {
	Name       string
	NewDecoder func(recorded bool) feed.Decoder
	// Connect reads the options and checks them. It does no I/O but reading files
	// that they name. An option that it does not read is refused as unknown.
	Connect func(Config) (Live, error)

	// Layout says how a recording divides into messages.
	Layout Layout
	// Detect reports whether a recorded message looks like this kind's. With
	// WholeFile it is given the file's first lines.
	Detect func(message []byte) bool
	// EventTime returns a recorded message's time in Unix milliseconds, or 0.
	EventTime func(message []byte) int64
	// StreamPerFile is set where each recorded file stands alone. Otherwise all of
	// them are parts of the one unnamed stream.
	StreamPerFile bool
	// RecordedTopic, if not nil, turns options into the Topic of each recorded
	// message. That is how a decoder learns what a recording does not state.
	RecordedTopic func(*Options) string
	// ServedTopic, if not nil, takes the place of RecordedTopic for a recording that is played as a feed.
	ServedTopic func(*Options) string
}

// Layout is how a recording divides into messages.
type Layout uint8

const (
	// Lines has one message on each line.
	Lines Layout = iota
	// Columns lets each line's message follow tab-separated columns, of which the
	// first may be the time that it arrived.
	Columns
	// WholeFile has one message in each file, and the files in the order given.
	WholeFile
)

// Config is what a live feed is given.
type Config struct {
	// Target is a URL, or empty for the provider's usual one.
	Target string
	// TTL is 0 unless the user has set one.
	TTL time.Duration
	// MaxMessageBytes bounds one message or reply.
	MaxMessageBytes int
	// TLS is nil unless the user trusts an authority of their own.
	TLS     *tls.Config
	Options *Options
	// Secrets holds those read from Options. Add any that the provider issues.
	Secrets *link.Secrets
	Logger  *slog.Logger
}

// Live is a feed that is ready to run.
type Live struct {
	Connection feed.Connection
	// Target is for display, and has no secret.
	Target string
	// TTL is the user's, or else a little over two of the provider's keep-alives.
	TTL time.Duration
	// ProviderEpochs is set if the provider, not the decoder, numbers the epochs.
	ProviderEpochs bool
}
