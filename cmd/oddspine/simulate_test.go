package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/badinput"
)

// simulatedEpoch runs a provider until its first message.
func simulatedEpoch(ctx context.Context, t *testing.T) uint64 {
	t.Helper()
	cmd := exec.CommandContext(ctx, "oddspine", "simulate", "--listen", "127.0.0.1:0")
	log, err := cmd.StderrPipe()
	mustSucceed(t, err)
	mustSucceed(t, cmd.Start())
	line, err := bufio.NewReader(log).ReadString('\n')
	mustSucceed(t, err)
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line))
	mustSucceed(t, err)
	defer conn.Close()
	var message struct{ Epoch uint64 }
	mustSucceed(t, errors.Join(json.NewDecoder(conn).Decode(&message), cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()))
	return message.Epoch
}

func TestASimulatedProviderComesBackInAHigherEpoch(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if first, second := simulatedEpoch(ctx, t), simulatedEpoch(ctx, t); second <= first {
		t.Errorf("epoch %d came after %d", second, first)
	}
}

func TestSimulateRefusesAnImpossibleLoad(t *testing.T) {
	for _, flag := range []string{"--markets=0", "--markets=-1", "--rate=-1", "--rate=NaN"} {
		_, err := runInProcess(t, "simulate", "--listen=127.0.0.1:0", flag)
		if !badinput.Is(err) {
			t.Errorf("%s: %v", flag, err)
		}
	}
}
