//go:build unix

package upgradetest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/testenv"
)

// timeout is far more than anything should take.
const timeout = 90 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

// program is the path of an oddspine binary.
type program string

// run fails the test unless the command succeeds.
func (p program) run(t *testing.T, input string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), string(p), args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = &out
	cmd.Stderr = &errs
	if err := cmd.Run(); err != nil {
		t.Fatalf("oddspine %s: %v\n%s%s", strings.Join(args, " "), err, &out, &errs)
	}
	return out.String(), errs.String()
}

// service is one run of `oddspine serve`, with a provider for each of its feeds.
type service struct {
	t            *testing.T
	program      program
	cmd          *exec.Cmd
	url, ops     string
	acme, zenith *provider
}

// serve keeps closed markets and the journal for good, since the fixture grows old.
func (p program) serve(t *testing.T, data, depth, retention string) *service {
	t.Helper()
	listen := "127.0.0.1:" + testenv.Port(t)
	opsListen := "127.0.0.1:" + testenv.Port(t)
	s := &service{
		t: t, program: p, url: "http://" + listen, ops: "http://" + opsListen,
		acme: startProvider(t, "acme"), zenith: startProvider(t, "zenith"),
	}
	config := filepath.Join(t.TempDir(), "oddspine.yaml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `
depth: %s
retention: {min_free: off, %s}
feeds:
  - {name: acme, kind: native, target: "tcp://%s", ttl: 10m, max_wait: 1m, drop_after: 500000h}
  - {name: zenith, kind: native, target: "tcp://%s", ttl: 10m, max_wait: 1m, drop_after: 500000h}
`, depth, retention, s.acme.address, s.zenith.address), 0o600))
	var log bytes.Buffer
	s.cmd = exec.Command(string(p), "serve", "--config", config, "--data", data, "--listen", listen, "--ops-listen", opsListen)
	s.cmd.Stderr = &log
	must(t, s.cmd.Start())
	t.Cleanup(func() {
		_ = s.cmd.Process.Kill() // It may have stopped already.
		_ = s.cmd.Wait()
		if t.Failed() {
			t.Logf("the service wrote:\n%s", &log)
		}
	})
	await(t, "the service to be ready", func() bool {
		_, err := fetch(s.ops + "/readyz")
		return err == nil
	})
	return s
}

func (s *service) stop() {
	s.t.Helper()
	must(s.t, s.cmd.Process.Signal(syscall.SIGTERM))
	must(s.t, s.cmd.Wait())
}

// command runs an operator's command against the service.
func (s *service) command(args ...string) string {
	s.t.Helper()
	stdout, _ := s.program.run(s.t, "", append(args, "--ops", s.ops)...)
	return stdout
}

// get reads a route of either port.
func (s *service) get(route string) string {
	s.t.Helper()
	base := s.ops
	if strings.HasPrefix(route, "/v1/") {
		base = s.url
	}
	body, err := fetch(base + route)
	must(s.t, err)
	return body
}

// awaitQuote waits until a market's quote has all of the texts, and returns its revision.
func (s *service) awaitQuote(id string, texts ...string) string {
	s.t.Helper()
	var quote string
	await(s.t, fmt.Sprintf("%s to have %q", id, texts), func() bool {
		quote, _ = fetch(s.url + "/v1/markets/" + id) // It may not exist yet.
		return containsAll(quote, texts...)
	})
	return fmt.Sprint(decode[struct{ Revision uint64 }](s.t, quote).Revision)
}

func containsAll(text string, parts ...string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}

func fetch(url string) (string, error) {
	reply, err := (&http.Client{Timeout: timeout}).Get(url)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = errors.New(url + ": " + string(body))
	}
	return string(body), err
}

// provider speaks the native feed, and says only what the test tells it to.
type provider struct {
	t             *testing.T
	name, address string
	seq           int
	// conn waits for the service to ask for its first snapshot.
	conn func() (net.Conn, error)
}

func startProvider(t *testing.T, name string) *provider {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	must(t, listener.SetDeadline(time.Now().Add(timeout)))
	return &provider{t: t, name: name, address: listener.Addr().String(), conn: sync.OnceValues(func() (net.Conn, error) {
		conn, err := listener.Accept()
		if err != nil {
			return nil, err
		}
		t.Cleanup(func() { conn.Close() })
		_, err = bufio.NewReader(conn).ReadString('\n')
		return conn, err
	})}
}

func (p *provider) write(line string) {
	p.t.Helper()
	conn, err := p.conn()
	must(p.t, err)
	_, err = fmt.Fprintln(conn, line)
	must(p.t, err)
}

func (p *provider) send(kind, markets string) {
	p.t.Helper()
	p.write(fmt.Sprintf(`{"provider":%q,"epoch":1,"seq":%d,"type":%q,"markets":[%s]}`, p.name, p.seq, kind, markets))
}

// snapshot starts above the seq of any earlier run.
func (p *provider) snapshot(seq int, markets ...string) {
	p.t.Helper()
	p.seq = seq
	p.send("snapshot", strings.Join(markets, ","))
}

func (p *provider) delta(markets string) {
	p.t.Helper()
	p.seq++
	p.send("delta", markets)
}
