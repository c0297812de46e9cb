package node

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/goccy/go-yaml/ast"
	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/internal/config"
)

// Role says which parts of the service a process runs. The zero Role is RoleAll.
type Role string

// The roles. A standby is a gateway until it takes over, and then all.
const (
	RoleAll     Role = "all"
	RoleWriter  Role = "writer"
	RoleGateway Role = "gateway"
	RoleStandby Role = "standby"
)

// Set implements flag.Value.
func (r *Role) Set(text string) error {
	switch *r = Role(text); *r {
	case RoleAll, RoleWriter, RoleGateway, RoleStandby:
		return nil
	}
	return fmt.Errorf("invalid role %.40q: use all, writer, gateway or standby", text)
}

func (r Role) String() string {
	if r == "" {
		return string(RoleAll)
	}
	return string(r)
}

// Type names the flag's value in help.
func (Role) Type() string { return "all|writer|gateway|standby" }

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (r *Role) UnmarshalYAML(node ast.Node) error { return config.Scalar(node, r.Set) }

func (r Role) writes() bool { return r != RoleGateway }
func (r Role) serves() bool { return r != RoleWriter }

// NATS is the section of the configuration with that name. With no URL, NATS is embedded.
type NATS struct {
	URL         string `yaml:"url"`
	Credentials string `yaml:"credentials" config:"nonempty"`
	NKey        string `yaml:"nkey" config:"nonempty"`
	Token       string `yaml:"token" config:"nonempty"`
	CA          string `yaml:"ca" config:"nonempty"`
	Cert        string `yaml:"cert" config:"nonempty"`
	Key         string `yaml:"key" config:"nonempty"`
	// Replicas is how many copies new streams get. 0 means 3 on a cluster, and else 1.
	Replicas config.Count `yaml:"replicas"`
}

// Remote returns how to reach it.
func (c *NATS) Remote() *broker.Remote {
	return &broker.Remote{URL: c.URL, Credentials: c.Credentials, NKey: c.NKey, Token: c.Token, CA: c.CA, Cert: c.Cert, Key: c.Key}
}

func (c *Config) validateCluster() error {
	switch embedded := c.NATS.URL == ""; {
	case embedded && (c.Role.String() != string(RoleAll) || c.OrStandby == config.On):
		return errors.New("roles and standbys are for processes that share a NATS: give --nats URL")
	case embedded:
		return nil
	case c.NATSListen != "":
		return errors.New("--nats-listen exposes the embedded NATS, and with --nats there is none")
	case c.NATS.Replicas > 5:
		return errors.New("nats.replicas: NATS keeps at most 5")
	}
	return c.NATS.Remote().Check()
}

func (n *Node) embedded() bool { return n.cfg.NATS.URL == "" }

func (n *Node) startBroker(context.Context) (err error) {
	if !n.embedded() {
		return nil
	}
	n.broker, err = broker.Start(broker.Config{
		Dir: filepath.Join(n.cfg.Data, "nats"), Listen: n.cfg.NATSListen, Token: n.natsToken, Logger: n.logger,
	})
	if err == nil {
		n.onClose(n.broker.Close)
	}
	return err
}

// connect gives a part of the service a connection of its own, so that no other's traffic delays it.
func (n *Node) connect(ctx context.Context, part string) (conn *nats.Conn, err error) {
	if n.embedded() {
		conn, err = n.broker.Connect(part)
	} else {
		conn, err = n.cfg.NATS.Remote().Connect(ctx, part, n.logger)
	}
	if err == nil {
		n.onClose(conn.Close)
	}
	return conn, err
}
