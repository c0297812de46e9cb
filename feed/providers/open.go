package providers

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/recording"
)

// Config describes one feed.
type Config struct {
	// Kind is one of Kinds.
	Kind string
	// Target is a provider's URL, or a recording's path or file:// URL. Empty means
	// the provider's usual URL.
	Target string
	// Options are the kind's own settings, such as keys and filters. One that the
	// kind does not know is an error.
	Options map[string][]string
	// TTL is how long the feed may give no sign of life. Zero means the kind's default.
	TTL time.Duration
	// Speed multiplies a recording's pace. Zero means 1, and math.Inf(1) as fast
	// as the sink takes it.
	Speed float64
	// MaxMessageBytes bounds one message. Zero means 32 MiB live and 64 MiB recorded.
	MaxMessageBytes int
	// Logger is told of retries and skipped files. Nil discards them.
	Logger *slog.Logger
}

// Provider is a feed that is ready to run.
type Provider struct {
	Connection feed.Connection
	// Recorded is set if Connection plays a recording.
	Recorded bool
	// ProviderEpochs is set if the provider, not the decoder, numbers the epochs.
	ProviderEpochs bool
	// TTL is the configured one, or the kind's default. A recording needs none.
	TTL time.Duration
	// Target is for display: it has no user-info, path or query values.
	Target string
}

var urlScheme = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*)://`)

// hostAndPath matches a URL with a path, whose scheme is missing or mistyped.
var hostAndPath = regexp.MustCompile(`^([a-z]{2,}:?/+)?([\w-]+(\.[\w-]+)*\.[a-z]{2,}|[^/]+:\d+)/.`)

// Open checks a feed's configuration, and that a recording is of its kind. It
// dials nothing and leaves nothing open: that is for the connection's Run.
func Open(config Config) (*Provider, error) {
	k, err := findKind(config.Kind)
	if err != nil {
		return nil, err
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	config.Speed = cmp.Or(config.Speed, 1)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))

	scheme := urlScheme.FindStringSubmatch(config.Target)
	switch {
	case config.Target == "":
	case scheme == nil:
		return openRecording(k, config.Target, config)
	case strings.EqualFold(scheme[1], "file"):
		path, err := filePath(config.Target[len(scheme[0]):])
		if err != nil {
			return nil, err
		}
		return openRecording(k, path, config)
	}
	return openLive(k, config)
}

func (c Config) check() error {
	switch {
	case c.TTL < 0:
		return fmt.Errorf("the TTL is %s: it must be positive", c.TTL)
	case c.Speed < 0 || math.IsNaN(c.Speed):
		return fmt.Errorf("the speed is %v: it must be positive", c.Speed)
	case c.MaxMessageBytes < 0:
		return fmt.Errorf("the message limit is %d bytes: it must be positive", c.MaxMessageBytes)
	}
	return nil
}

// filePath takes what follows file://. That may be a relative path, which is no
// URL but is what people write.
func filePath(escaped string) (string, error) {
	path, err := url.PathUnescape(escaped)
	if err != nil || path == "" {
		return "", errors.New("the target is not a valid file URL: give the recording's plain path")
	}
	if absolute, local := strings.CutPrefix(path, "localhost/"); local {
		path = "/" + absolute
	}
	return filepath.FromSlash(path), nil
}

func openRecording(k *kind, path string, config Config) (*Provider, error) {
	input, err := recording.Find(path)
	if errors.Is(err, fs.ErrNotExist) {
		const hint = "a live target starts with a scheme, such as tcp://"
		if strings.ContainsAny(path, "@?") || hostAndPath.MatchString(path) {
			// This may be a URL without its scheme, and so hold a secret.
			return nil, fmt.Errorf("the target: %w (%s)", fs.ErrNotExist, hint)
		}
		if _, _, notAddress := net.SplitHostPort(path); notAddress == nil {
			return nil, fmt.Errorf("%w (%s)", err, hint)
		}
	}
	if err != nil {
		return nil, err
	}
	options := adapter.NewOptions(config.Options, &link.Secrets{})
	p := &player{kind: k, input: input, config: config, topic: servedTopic(k, options)}
	p.skipped = func(file, why string) { config.Logger.Warn("skipped a file", "file", file, "why", why) }
	if err := cmp.Or(options.Unknown(), options.Err()); err != nil {
		return nil, err
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	return &Provider{Connection: p, Recorded: true, TTL: config.TTL, Target: path}, nil
}
