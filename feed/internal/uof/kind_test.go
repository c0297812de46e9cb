package uof_test

import (
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed/providers"
)

func TestMistakesInOptionsAreNamedWithoutTheToken(t *testing.T) {
	const token, broker = "s3cretToken12345", "amqps://127.0.0.1:1"
	for _, c := range []struct{ target, key, value, want string }{
		{broker, "access_token", "", "access_token: is missing"},
		{broker, "api_url", "", "api_url: is needed with a target"},
		{broker, "producers", "live", "not a producer's number"},
		{broker, "language", "English", "not a code such as en"},
		{"amqps://" + token + "@127.0.0.1:1", "node_id", "1", "only the broker's host and port"},
		{"https://127.0.0.1:1", "node_id", "1", "one of amqps, amqp"},
	} {
		options := map[string][]string{"access_token": {token}, "api_url": {"https://127.0.0.1:1/v1"}}
		options[c.key] = []string{c.value}
		_, err := providers.Open(providers.Config{Kind: "uof", Target: c.target, Options: options})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
