package node_test

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/internal/testenv"
)

const annKey, bobKey = "ann-0123456789abcdef", "bob-0123456789abcdef"

// certify writes a new certificate for 127.0.0.1, and returns a client that trusts it alone.
func certify(t *testing.T, files node.TLS) *http.Client {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	cert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	must(t, os.WriteFile(files.Cert, cert, 0o600))
	must(t, os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cert)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}, Timeout: waitTimeout}
}

// awaitReply repeats a request until the reply's status and body hold a text.
func awaitReply(t *testing.T, c *http.Client, url, want string) {
	t.Helper()
	for ctx, look := bounded(t), time.Tick(10*time.Millisecond); ; <-look {
		response, err := c.Get(url)
		got := fmt.Sprint(err)
		if err == nil {
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			got = response.Status + " " + string(body)
		}
		if strings.Contains(got, want) {
			return
		}
		if ctx.Err() != nil {
			t.Fatalf("%s gives %.500s, want %s", url, got, want)
		}
	}
}

// follow opens server-sent events, and returns what reads them up to a text.
func follow(t *testing.T, c *http.Client, n *node.Node, key string) (until func(text string)) {
	response, err := c.Get(n.URL() + "/v1/stream?access_token=" + key)
	must(t, err)
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	return func(text string) {
		t.Helper()
		for line := ""; !strings.Contains(line, text); {
			if line, err = lines.ReadString('\n'); err != nil {
				t.Fatalf("never saw %s: %v", text, err)
			}
		}
	}
}

func TestAServiceUnderTLSAndKeysFromStartToStop(t *testing.T) {
	t.Parallel()
	_, feed := simulate(t, "acme", simfeed.ServerConfig{World: simfeed.Config{Markets: 2, Plain: true}, Rate: 50})
	cfg, dir := configFor(t, feed), t.TempDir()
	cfg.TLS = node.TLS{Cert: filepath.Join(dir, "cert.pem"), Key: filepath.Join(dir, "key.pem")}
	cfg.Auth.Keys = []node.Key{{Name: "ann", Key: annKey}, {Name: "bob", Key: bobKey}}
	cfg.Reconcile.Every = node.Interval(50 * time.Millisecond)
	cfg.NATSListen, cfg.NATSToken = "127.0.0.1:"+testenv.Port(t), "nats-0123456789abcdef"
	file := cfg
	cfg.Reread = func() (node.Config, error) { return file, nil }
	first := certify(t, cfg.TLS)
	n := start(t, cfg)

	awaitReply(t, first, n.URL()+"/v1/markets", "401 Unauthorized")
	awaitReply(t, first, n.OpsURL()+"/admin/reconciliations", `"outcome":"agreed"`)
	_, sub := subscribe(t, n, client.Config{Token: annKey, HTTPClient: first})
	awaitReasons(t, sub, "acme:m1", 0)
	if _, err := nats.Connect(cfg.NATSListen); err == nil {
		t.Error("NATS asks for no token")
	}
	conn, err := nats.Connect(cfg.NATSListen, nats.Token(cfg.NATSToken))
	must(t, err)
	conn.Close()

	second := certify(t, cfg.TLS)
	awaitReply(t, second, n.OpsURL()+"/readyz", "200 OK")
	ann, bob := follow(t, second, n, annKey), follow(t, second, n, bobKey)
	file.Auth.Keys = nil
	if _, err := n.Reload(t.Context(), "ann"); err == nil || !strings.Contains(err.Error(), "anonymous") {
		t.Fatalf("a file that has lost its keys gives %v", err)
	}
	file.Auth.Keys = cfg.Auth.Keys[:1]
	reloaded, err := n.Reload(t.Context(), "ann")
	if must(t, err); len(reloaded.NeedsRestart) > 0 {
		t.Errorf("%v need a restart", reloaded.NeedsRestart)
	}
	bob(`"code":"unauthorized"`)
	ann(`"type":"heartbeat"`)

	// A check whose body has yet to come holds the service in its first step of stopping.
	file.Auth.Keys = []node.Key{{Key: annKey, Check: config.On}}
	_, err = n.Reload(t.Context(), "ann")
	must(t, err)
	slow, err := tls.Dial("tcp", strings.TrimPrefix(n.URL(), "https://"), &tls.Config{RootCAs: second.Transport.(*http.Transport).TLSClientConfig.RootCAs})
	must(t, err)
	fmt.Fprintf(slow, "POST /v1/check HTTP/1.1\r\nHost: x\r\nX-API-Key: %s\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n", annKey)
	_, err = slow.Read(make([]byte, 1))
	must(t, err)
	closed := make(chan error)
	go func() { closed <- n.Close() }()
	awaitReply(t, second, n.OpsURL()+"/readyz", "the service is stopping")
	slow.Close()
	ann(`"status":"suspended"`)
	ann(`"code":"restart"`)
	must(t, <-closed)
}
