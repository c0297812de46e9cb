package tg

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
)

// TokenVariable holds the bot's token, unless a file is named. A config file never does.
const TokenVariable = "LINKTRACKER_TELEGRAM_TOKEN"

// Config says how to reach the Bot API.
type Config struct {
	// URL is that of the Bot API server.
	URL string `yaml:"url"`
	// TokenFile holds the token from BotFather. If empty, LINKTRACKER_TELEGRAM_TOKEN does.
	TokenFile string `yaml:"token-file"`
	// Config has the timeout, retries and circuit breaker. A poll for messages gets the
	// timeout on top of its own wait, and a 429 is waited out in place of a retry.
	resilient.Config `yaml:",inline"`
	// Rate bounds the messages sent in a second, to all chats together.
	Rate config.Count `yaml:"rate"`
}

// Defaults keeps under Telegram's guide of 30 messages a second.
func Defaults() Config {
	return Config{URL: "https://api.telegram.org", Config: resilient.Defaults(), Rate: 25}
}

// Validate names the first key that is wrong.
func (c Config) Validate() error {
	u, err := url.Parse(c.URL)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return errors.New("url: want a URL such as https://api.telegram.org")
	case tokenForm.MatchString(c.TokenFile):
		return errors.New("token-file: want the path of a file, not the token itself")
	case c.Rate <= 0:
		return errors.New("rate: want a number above zero")
	}
	return c.Config.Validate()
}

var tokenForm = regexp.MustCompile(`^[0-9]{1,20}:[\w-]{8,200}$`)

func (c Config) token(logger *slog.Logger) (string, error) {
	token := os.Getenv(TokenVariable)
	from := TokenVariable
	if c.TokenFile != "" {
		saved, err := os.ReadFile(c.TokenFile)
		if err != nil {
			return "", fmt.Errorf("token-file: %w", err)
		}
		// Only a warning, as container platforms mount secrets this way.
		if info, err := os.Stat(c.TokenFile); err == nil && info.Mode()&0o004 != 0 && runtime.GOOS != "windows" {
			logger.Warn("every user can read the bot's token: chmod 600 the file", "file", c.TokenFile)
		}
		// What cannot be decoded fails the check of its form.
		token, _, _ = transform.String(unicode.BOMOverride(transform.Nop), string(saved))
		from = c.TokenFile
	} else if token == "" {
		return "", fmt.Errorf("token-file: name a file that holds the bot's token, or set %s", TokenVariable)
	}
	if token = strings.TrimSpace(token); !tokenForm.MatchString(token) {
		return "", fmt.Errorf("token-file: %s must hold a token from BotFather and nothing else: digits, a colon and the secret", from)
	}
	return token, nil
}
