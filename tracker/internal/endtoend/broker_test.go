package endtoend

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/oddspine/oddspine/internal/testenv"
)

const (
	kafkaUser     = "tracker"
	kafkaPassword = "kafka-" + secret
)

// broker is Apache's own Kafka, as one KRaft node on loopback.
type broker struct {
	t               *testing.T
	java, classPath string
	folder          string
	// open takes anyone, secured wants TLS and SASL, and mutual a client's certificate.
	open, secured, mutual string
	running               *exec.Cmd
}

func startBroker(t *testing.T) *broker {
	address := func() string { return "127.0.0.1:" + testenv.Port(t) }
	b := &broker{
		t: t, java: testenv.Program(t, "java"), classPath: testenv.KafkaClassPath(t), folder: t.TempDir(),
		open: address(), secured: address(), mutual: address(),
	}
	b.writeCertificate()
	b.write("server.properties", strings.NewReplacer(
		"$OPEN", b.open, "$SECURED", b.secured, "$MUTUAL", b.mutual, "$CONTROLLER", address(),
		"$FOLDER", filepath.ToSlash(b.folder), "$USER", kafkaUser, "$PASSWORD", kafkaPassword,
	).Replace(read(t, "testdata/kafka.properties")))
	credentials := "=[name=" + kafkaUser + ",password=" + kafkaPassword + "]"
	said, err := b.command("kafka.tools.StorageTool", "format", "--config", b.path("server.properties"), "--cluster-id", "bGlua3RyYWNrZXItdGVzdA",
		"--add-scram", "SCRAM-SHA-256"+credentials, "--add-scram", "SCRAM-SHA-512"+credentials).CombinedOutput()
	if err != nil {
		t.Fatalf("formatting Kafka's storage: %v\n%s", err, said)
	}
	t.Cleanup(func() {
		if b.kill(); t.Failed() {
			t.Logf("Kafka logged:\n%.4000s", read(t, b.path("log")))
		}
	})
	b.start()
	return b
}

func (b *broker) path(name string) string { return filepath.Join(b.folder, name) }

func (b *broker) write(name, content string) {
	must(b.t, os.WriteFile(b.path(name), []byte(content), 0o600))
}

// writeCertificate makes one that signs itself, and serves both the broker and its clients.
func (b *broker) writeCertificate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(b.t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	template.Subject.CommonName = "kafka"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(b.t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(b.t, err)
	public := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	b.write("certificate.pem", public)
	b.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))+public)
}

func (b *broker) command(args ...string) *exec.Cmd {
	options := []string{"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", b.classPath}
	return exec.CommandContext(b.t.Context(), b.java, slices.Concat(options, args)...)
}

func (b *broker) start() {
	log, err := os.OpenFile(b.path("log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(b.t, err)
	defer log.Close()
	cmd := b.command("kafka.Kafka", b.path("server.properties"))
	cmd.Stdout, cmd.Stderr = log, log
	must(b.t, cmd.Start())
	b.running = cmd
	client := b.client()
	defer client.Close()
	eventually(b.t, "Kafka answers", func() bool {
		ctx, cancel := context.WithTimeout(b.t.Context(), time.Second)
		defer cancel()
		return client.Ping(ctx) == nil
	})
}

func (b *broker) kill() {
	if b.running != nil {
		_ = b.running.Process.Kill() // It may have ended by itself.
		_ = b.running.Wait()         // A killed process has no status worth reading.
		b.running = nil
	}
}

// client returns one for the test's own use, which the caller closes.
func (b *broker) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(b.open), kgo.AllowAutoTopicCreation(), kgo.MetadataMinAge(100*time.Millisecond))...)
	must(b.t, err)
	return client
}

// settings returns the path of the usual settings, with more keys under app.kafka.
func (b *broker) settings(keys string) string {
	path := filepath.Join(b.t.TempDir(), "linktracker.yaml")
	content := strings.Replace(read(b.t, usualSettings), "kafka: {", "kafka: {"+keys+", ", 1)
	must(b.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
