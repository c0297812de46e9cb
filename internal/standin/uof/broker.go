package uof

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/oddspine/oddspine/internal/testenv"
)

const (
	exchange  = "unifiedfeed"
	publisher = "publisher"
	// password is every user's. RabbitMQ refuses an empty one, so the proxy puts it in.
	password     = "loopback-only"
	startTimeout = 3 * time.Minute
)

// Broker is a RabbitMQ on loopback, with a virtual host and a user for each account.
type Broker struct {
	address  string
	accounts int
	taken    atomic.Int32
}

func token(account int) string { return fmt.Sprintf("uofToken%03dZq8LmW4xT", account) }
func vhost(account int) string { return fmt.Sprintf("/unifiedfeed/%d", 7000+account) }

// StartBroker runs a broker until the test ends. It skips the test if none is installed.
func StartBroker(t testing.TB, accounts int) *Broker {
	t.Helper()
	// Debian's script on the PATH switches to the system's user and folders.
	server := testenv.Program(t, "/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
	epmd := testenv.Program(t, "epmd")
	dir := t.TempDir()
	ports := []string{testenv.Port(t), testenv.Port(t), testenv.Port(t)}
	b := &Broker{address: "127.0.0.1:" + ports[0], accounts: accounts}
	for name, content := range map[string]string{
		"definitions.json": definitions(t, accounts),
		"enabled_plugins":  "[].\n",
		"env.conf":         "",
		"rabbitmq.conf": "listeners.tcp.1 = " + b.address + "\nload_definitions = " + filepath.Join(dir, "definitions.json") +
			"\nlog.console.level = warning\ndisk_free_limit.absolute = 1MB\n",
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	env := environment(dir, ports[1], ports[2])
	// Erlang would otherwise start an epmd that detaches, and that nobody ends.
	gone := spawn(t, dir, env, epmd, "-address", "127.0.0.1", "-port", ports[1])
	awaitReady(t, dir, gone, func() error { return probe("127.0.0.1:" + ports[1]) })
	awaitReady(t, dir, spawn(t, dir, env, server), func() error {
		conn, err := b.dial(accounts - 1)
		if err == nil {
			conn.Close()
		}
		return err
	})
	return b
}

func environment(dir, epmdPort, distributionPort string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8",
		"ERL_EPMD_ADDRESS=127.0.0.1", "ERL_EPMD_PORT=" + epmdPort, "ERL_CRASH_DUMP_SECONDS=0",
		"RABBITMQ_NODENAME=standin@localhost", "RABBITMQ_DIST_PORT=" + distributionPort,
		"RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "env.conf"),
		"RABBITMQ_CONFIG_FILE=" + filepath.Join(dir, "rabbitmq.conf"),
		"RABBITMQ_ADVANCED_CONFIG_FILE=" + filepath.Join(dir, "advanced.config"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "enabled_plugins"),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"), "RABBITMQ_LOG_BASE=" + dir, "RABBITMQ_LOGS=-",
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} " +
			"+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none +Bd",
		// With this the script becomes the server, so the process that we end is the right one.
		"RABBITMQ_ALLOW_INPUT=1", "RABBITMQ_SERVER_START_ARGS=-noinput",
	}
}

// definitions lets a customer do what the real broker does: bind a server-named queue
// to the exchange, and no more.
func definitions(t testing.TB, accounts int) string {
	type object map[string]string
	lists := map[string][]object{"users": {{"name": publisher, "password": password, "tags": ""}}}
	for i := range accounts {
		const own = `^amq\.gen-.*`
		lists["users"] = append(lists["users"], object{"name": token(i), "password": password, "tags": ""})
		lists["vhosts"] = append(lists["vhosts"], object{"name": vhost(i)})
		lists["permissions"] = append(lists["permissions"],
			object{"user": publisher, "vhost": vhost(i), "configure": ".*", "write": ".*", "read": ".*"},
			object{"user": token(i), "vhost": vhost(i), "configure": own, "write": own, "read": own + "|^" + exchange + "$"})
	}
	text, err := json.Marshal(lists)
	check(t, err)
	return string(text)
}

// spawn runs a program until the test ends. The channel closes when it has exited.
func spawn(t testing.TB, dir string, env []string, program string, args ...string) <-chan struct{} {
	output, err := os.OpenFile(filepath.Join(dir, "output"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(t, err)
	defer output.Close()
	ctx, kill := context.WithCancel(context.Background())
	gone := make(chan struct{})
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stdout = output
	cmd.Stderr = output
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		kill()
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // It ends by being killed.
		close(gone)
	}()
	t.Cleanup(func() {
		kill()
		<-gone
	})
	return gone
}

func awaitReady(t testing.TB, dir string, gone <-chan struct{}, ready func() error) {
	deadline := time.After(startTimeout)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-gone:
			err = errors.New("it exited")
		case <-deadline:
		}
		output, _ := os.ReadFile(filepath.Join(dir, "output")) // It only adds detail.
		t.Fatalf("the broker did not start: %v\n%s", err, output)
	}
}

func probe(address string) error {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err == nil {
		conn.Close()
	}
	return err
}

func (b *Broker) dial(account int) (*amqp.Connection, error) {
	return amqp.DialConfig("amqp://"+publisher+":"+password+"@"+b.address, amqp.Config{Vhost: vhost(account), Heartbeat: time.Minute})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
