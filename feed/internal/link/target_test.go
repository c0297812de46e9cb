package link

import (
	"strings"
	"testing"
)

func TestTargetsPrintWithoutSecrets(t *testing.T) {
	for raw, want := range map[string]string{
		"tcp://127.0.0.1:9000":                  "tcp://127.0.0.1:9000",
		"WS://me:s3cret@host.test/odds#s3cret":  "ws://***@host.test/***",
		"ws://host.test/v1/s3cret/odds?v=1":     "ws://host.test/***?v=***",
		"http://host.test/s3cret":               "http://host.test/***: the scheme must be",
		"ws://host.test/?key=s3cret&v=1":        "ws://host.test/?key=***&v=***",
		"ws://host.test?s3cret&s3cret==":        "ws://host.test?***&***",
		"ws://me:s3cret/x@host.test":            "not a valid URL",
		"http://me:s3cret@host.test?key=s3cret": "http://***@host.test?key=***: the scheme must be one of tcp, ws",
		"tcp://me:s3cret@host.test":             "has no port",
		"tcp://host.test:70000":                 "from 1 to 65535",
		"ws:///odds?key=s3cret":                 "has no host",
	} {
		target, err := ParseTarget(raw, "tcp", "ws")
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = target.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s gave %q, want %q", raw, got, want)
		}
	}
}

func TestRedactMasksSecretsInOthersText(t *testing.T) {
	target, err := ParseTarget("ws://alice:p%40ss@host.test?key=a%2Bb%2Bc&v=1", "ws")
	if err != nil {
		t.Fatal(err)
	}
	got := target.Redact("alice, p@ss, a+b+c and a%2Bb%2Bc failed 1 time")
	if want := "***, ***, *** and *** failed 1 time"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRedactMasksAKeyInThePath(t *testing.T) {
	target, err := ParseTarget("ws://host.test/odds/k3y%2Bof-ours;token=abcdefghijklmnop", "ws")
	if err != nil {
		t.Fatal(err)
	}
	got := target.Redact("no odds for k3y+of-ours, k3y%2Bof-ours or abcdefghijklmnop")
	if want := "no odds for ***, *** or ***"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
