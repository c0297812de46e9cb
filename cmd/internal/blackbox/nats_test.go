//go:build linux

package blackbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/internal/testenv"
)

const (
	logStream    = "ODDSPINE_LOG_main"
	quotesStream = "ODDSPINE_QUOTES"
)

type natsServer struct {
	*process
	address, store string
	// routes are the links to and from its peers.
	routes []*link
}

// startNATS starts a server, with more lines for its configuration.
func (s *site) startNATS(more string) *natsServer {
	name, folder := fmt.Sprint("nats", len(s.nats)), s.t.TempDir()
	n := &natsServer{address: "127.0.0.1:" + testenv.Port(s.t), store: filepath.Join(folder, "store")}
	config := fmt.Sprintf("server_name: %s\nlisten: %q\njetstream { store_dir: %q }\n%s\n", name, n.address, n.store, more)
	n.process = s.newProcess(name, program(s.t, "nats-server"), "-c", s.file("nats.conf", []byte(config)))
	n.env = []string{"GOMAXPROCS=1"} // Idle threads that look for work would be most of its cost.
	s.nats = append(s.nats, n)
	n.start()
	return n
}

func (s *site) file(name string, content []byte) (path string) {
	path = filepath.Join(s.t.TempDir(), name)
	must(s.t, os.WriteFile(path, content, 0o600))
	return path
}

// startNATSCluster starts three servers. Neither clients nor peers learn of a way round the links.
// Links between the servers cost much, so there are some only if they are to be cut.
func (s *site) startNATSCluster(withLinks bool) {
	deadEnd := "127.0.0.1:" + testenv.Port(s.t)
	var (
		addresses [3]string
		// between[i] joins the two servers other than i.
		between [3]*link
	)
	for i := range addresses {
		addresses[i], between[i] = "127.0.0.1:"+testenv.Port(s.t), newLink(s.t)
	}
	for i, address := range addresses {
		j, k := (i+1)%3, (i+2)%3
		a, b := addresses[j], addresses[k]
		if withLinks {
			a, b = between[k].to(a), between[j].to(b)
		}
		n := s.startNATS(fmt.Sprintf(`cluster { name: test, listen: %q, no_advertise: true, advertise: %q, routes: ["nats://%s", "nats://%s"] }`,
			address, deadEnd, a, b))
		n.routes = []*link{between[j], between[k]}
	}
}

// withJetStream repeats a call on a new, direct connection until it succeeds.
func (s *site) withJetStream(what string, call func(context.Context, jetstream.JetStream) error) {
	s.t.Helper()
	var urls []string
	for _, n := range s.nats {
		urls = append(urls, n.address)
	}
	s.try(what, func() error {
		conn, err := nats.Connect(strings.Join(urls, ","), nats.NoReconnect())
		if err != nil {
			return err
		}
		defer conn.Close()
		js, err := jetstream.New(conn)
		if err == nil {
			err = call(s.briefly(), js)
		}
		return err
	})
}

// awaitStream waits until a stream has a leader, and all its replicas are current.
func (s *site) awaitStream(name string) (info *jetstream.StreamInfo) {
	s.t.Helper()
	s.withJetStream("stream "+name+" to be whole", func(ctx context.Context, js jetstream.JetStream) error {
		stream, err := js.Stream(ctx, name)
		if err != nil {
			return err
		}
		info = stream.CachedInfo()
		if c := info.Cluster; len(s.nats) > 1 && (c == nil || c.Leader == "" || slices.ContainsFunc(c.Replicas, func(p *jetstream.PeerInfo) bool { return !p.Current })) {
			return errors.New("it lacks a leader, or a replica is behind")
		}
		return nil
	})
	return info
}

func (s *site) deleteStream(name string) {
	s.t.Helper()
	s.withJetStream("the end of stream "+name, func(ctx context.Context, js jetstream.JetStream) error {
		if err := js.DeleteStream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
		return nil
	})
}
