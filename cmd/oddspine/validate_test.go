package main

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/badinput"
)

// runInProcess returns what a command prints, and its error.
func runInProcess(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(t.Output())
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestValidateOpensNothing(t *testing.T) {
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	mustSucceed(t, err)
	defer taken.Close()
	address, data := taken.Addr().String(), t.TempDir()
	out, err := runInProcess(t, "validate", "--data", data, "--listen", address, "--nats", address, "--feed", "acme=native:tcp://"+address)
	if left, _ := os.ReadDir(data); err != nil || !strings.Contains(out, "valid") || len(left) > 0 {
		t.Errorf("it printed %q, left %v and returned %v", out, left, err)
	}
}

func TestValidateRefusesWhatServeRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	const feed = "feeds: [{name: acme, kind: native, target: 'tcp://127.0.0.1:1'}]\n"
	for _, file := range []string{
		"shard: main", "feeds: [{name: acme, kind: nope}]", feed + "role: gateway", feed + "colour: red", feed + "admin: {token: short}",
		feed + "failover: {priority: [zenith]}", feed + "matching: {aliases: none.csv}", feed + "reconcile: {urls: ['ftp://127.0.0.1']}",
		feed + "auth: {keys: [{name: a, key: short}]}", feed + "tls: {cert: none.crt, key: none.key}",
	} {
		mustSucceed(t, os.WriteFile("oddspine.yaml", []byte(file), 0o600))
		flags := []string{"--config=oddspine.yaml", "--listen=127.0.0.1:0", "--ops-listen=127.0.0.1:0"}
		_, refusal := runInProcess(t, append([]string{"validate"}, flags...)...)
		if !badinput.Is(refusal) {
			t.Fatalf("%s: validate returned %v", file, refusal)
		}
		if _, err := runInProcess(t, append([]string{"serve"}, flags...)...); err == nil || err.Error() != refusal.Error() {
			t.Errorf("%s: validate says %q, and serve %q", file, refusal, err)
		}
	}
}
