package testdb

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/testenv"
)

// Redis returns the host and port of a new, empty server, which ends with the test.
func Redis(t testing.TB) (address string) {
	t.Helper()
	program := testenv.Program(t, "redis-server", "valkey-server")
	port := testenv.Port(t)
	dir := t.TempDir()
	address = "127.0.0.1:" + port
	s := supervised(dir, program, "--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", "")
	if err := s.start(func(ctx context.Context) error { return ping(ctx, address) }); err != nil {
		t.Fatalf("starting Redis: %v", err)
	}
	t.Cleanup(s.stop)
	return address
}

func ping(ctx context.Context, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Second)) // It fails only where the read will.
	fmt.Fprint(conn, "PING\r\n")
	reply, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && reply != "+PONG\r\n" {
		return fmt.Errorf("PING was answered with %q", reply)
	}
	return err
}
