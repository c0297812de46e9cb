package kalshi

import (
	"cmp"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
)

func TestMistakesInOptionsAreNamed(t *testing.T) {
	const notAKey = "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----"
	for want, values := range map[string]map[string][]string{
		"key_id: is missing":                    {"series": {"A"}},
		"private_key: it is not in PEM form":    {"private_key": {"kalshi.pem"}, "series": {"A"}},
		"private_key: want an unencrypted":      {"private_key": {notAKey}, "series": {"A"}},
		`tickers: "A B" is not a ticker`:        {"tickers": {"A B"}},
		"follow with series, events or tickers": {},
	} {
		options := adapter.NewOptions(values, &link.Secrets{})
		_, err := connect(adapter.Config{Target: "ws://127.0.0.1:1", Options: options})
		if err = cmp.Or(err, options.Err()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRESTFollowsTheTarget(t *testing.T) {
	for socket, want := range map[string]string{
		defaultTarget: "https://external-api.kalshi.com/trade-api/v2",
		"wss://external-api-ws.demo.kalshi.co/trade-api/ws/v2": "https://external-api.demo.kalshi.co/trade-api/v2",
		"ws://127.0.0.1:1/socket?key=secret":                   "http://127.0.0.1:1/trade-api/v2",
	} {
		target, err := link.ParseTarget(socket, "ws", "wss")
		if err != nil || restURL(target) != want {
			t.Errorf("%s gives %s: %v", socket, restURL(target), err)
		}
	}
}
