package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
)

// peerVariable makes this program run as the peer that it names.
const peerVariable = "ODDSPINE_BENCH_PEER"

const (
	oddspine          = "Oddspine"
	centrifugeDefault = "centrifuge"
	centrifugeTuned   = "centrifuge, tuned"
	natsWebSocket     = "nats-server"
	clusterNode       = "a node of a NATS cluster"
	syncEach          = "a sync for each update"
)

func runPeer(name string, args []string) error {
	switch name {
	case centrifugeDefault, centrifugeTuned:
		return runCentrifuge(name == centrifugeTuned)
	case natsWebSocket:
		return runNATS()
	case clusterNode:
		if len(args) == 3 {
			return runClusterNode(args[0], args[1], args[2])
		}
	case syncEach:
		if len(args) == 1 {
			return runSyncEach(args[0])
		}
	}
	return fmt.Errorf("%s names no peer that takes %d arguments: %q", peerVariable, len(args), name)
}

func (r *rig) spawnPeer(name string, args ...string) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(r.ctx, self, args...)
	cmd.Env = append(os.Environ(), peerVariable+"="+name)
	return r.spawn(cmd)
}

// A peer prints where it takes updates, and where it takes clients.
var (
	inputAddress  = regexp.MustCompile(`input (\S+)\n`)
	clientAddress = regexp.MustCompile(`clients (\S+)\n`)
)

func (r *rig) dialInput(p *process) (net.Conn, error) {
	address, err := r.said(p, inputAddress)
	if err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(r.ctx, "tcp", address)
}

// startSystem starts Oddspine, or a peer whose payloads have so many bytes.
func (r *rig) startSystem(name string, b book, size int) (*server, error) {
	if name == oddspine {
		s, err := r.serve(setup{}, b)
		if err != nil {
			return nil, err
		}
		return &s.server, nil
	}
	s := centrifugeServer(b, size)
	if name == natsWebSocket {
		s = natsServer(b, size)
	}
	var err error
	if s.process, err = r.spawnPeer(name); err != nil {
		return nil, err
	}
	link, err := r.dialInput(s.process)
	if err != nil {
		return nil, err
	}
	s.attach(r, link)
	s.address, err = r.said(s.process, clientAddress)
	return s, err
}
