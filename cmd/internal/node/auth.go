package node

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/httpx"
)

// Auth says who may call the gateway. With Keys or JWT, even empty ones, callers need a token.
type Auth struct {
	// Anonymous says that it is no mistake to ask for none beyond loopback.
	Anonymous config.Switch `yaml:"anonymous"`
	Keys      []Key         `yaml:"keys"`
	JWT       *JWT          `yaml:"jwt"`
}

// Key is an API key.
type Key struct {
	Name    string        `yaml:"name"`
	Key     string        `yaml:"key"`
	KeyFile string        `yaml:"key_file"`
	Feeds   []string      `yaml:"feeds"`
	Sports  []string      `yaml:"sports"`
	Check   config.Switch `yaml:"check"`
}

// UnmarshalYAML implements yaml.NodeUnmarshaler. A list that is written with no value is
// empty, and so refused, where it would otherwise be no limit.
func (k *Key) UnmarshalYAML(node ast.Node) error {
	type plain Key
	err := yaml.NodeToValue(node, (*plain)(k), yaml.Strict())
	if k.Feeds == nil && hasKey(node, "feeds") {
		k.Feeds = []string{}
	}
	if k.Sports == nil && hasKey(node, "sports") {
		k.Sports = []string{}
	}
	return err
}

// UnmarshalYAML implements yaml.NodeUnmarshaler. Deleting the last key does not let everyone in.
func (a *Auth) UnmarshalYAML(node ast.Node) error {
	type plain Auth
	err := yaml.NodeToValue(node, (*plain)(a), yaml.Strict())
	if a.Keys == nil && (hasKey(node, "keys") || hasKey(node, "jwt")) {
		a.Keys = []Key{}
	}
	return err
}

func hasKey(node ast.Node, key string) bool {
	if mapping, ok := node.(ast.MapNode); ok {
		for entries := mapping.MapRange(); entries.Next(); {
			if entries.Key().GetToken().Value == key {
				return true
			}
		}
	}
	return false
}

// JWT says which JWTs are good.
type JWT struct {
	Secret      string          `yaml:"secret" config:"nonempty"`
	SecretFile  string          `yaml:"secret_file" config:"nonempty"`
	JWKS        string          `yaml:"jwks" config:"nonempty"`
	JWKSRefresh config.Duration `yaml:"jwks_refresh"`
	Issuer      string          `yaml:"issuer" config:"nonempty"`
	Audience    string          `yaml:"audience" config:"nonempty"`
}

func (a *Auth) required() bool { return a.Keys != nil || a.JWT != nil }

// Open reads the secrets. It returns nil if callers need no token.
func (a *Auth) Open() (*auth.Config, error) {
	if !a.required() {
		return nil, nil
	}
	if a.Anonymous == config.On {
		return nil, errors.New("auth: keys and jwt cannot go with anonymous or --allow-anonymous, which let everyone in")
	}
	opened := &auth.Config{}
	for i, k := range a.Keys {
		token, err := readSecret("key", k.Key, k.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("auth: key %d (%.80q): %w", i+1, k.Name, err)
		}
		rights := auth.Rights{Subject: k.Name, Feeds: k.Feeds, Sports: k.Sports, Check: k.Check == config.On}
		opened.Keys = append(opened.Keys, auth.Key{Token: token, Rights: rights})
	}
	if j := a.JWT; j != nil {
		secret, err := readSecret("auth.jwt.secret", j.Secret, j.SecretFile)
		if err != nil {
			return nil, err
		}
		if secret == "" && j.JWKS == "" {
			return nil, errors.New("auth.jwt: give secret, secret_file or jwks")
		}
		opened.Secret = secret
		opened.JWKS = j.JWKS
		opened.JWKSRefresh = time.Duration(j.JWKSRefresh)
		opened.Issuer = j.Issuer
		opened.Audience = j.Audience
	}
	if err := opened.Validate(); err != nil {
		return nil, fmt.Errorf("auth: %w", err)
	}
	return opened, nil
}

const anonymousHint = "or let everyone in with --allow-anonymous or 'auth: {anonymous: true}'"

// checkExposure refuses to open a port to the network by oversight.
func (c *Config) checkExposure() error {
	switch {
	case c.Auth.Anonymous != config.On && c.Role.serves() && !c.Auth.required() && !httpx.IsLoopback(c.Listen):
		return fmt.Errorf("listen: %s is beyond loopback and asks for no token: set auth.keys or auth.jwt, %s", c.Listen, anonymousHint)
	case c.NATSListen != "" && !httpx.IsLoopback(c.NATSListen) && strings.TrimSpace(c.NATSToken)+c.NATSTokenFile == "":
		return fmt.Errorf("nats_listen: %s is beyond loopback, and whoever reaches it can write prices: set nats_token", c.NATSListen)
	}
	return nil
}

// allowedHosts allows all for a gateway that was opened to the network, whose names nobody listed.
func (c *Config) allowedHosts() []string {
	if httpx.IsLoopback(c.Listen) {
		return c.AllowedHosts
	}
	return []string{"*"}
}

// reopenAuth is Open for a reload. A proxy may expose a gateway on loopback, so a file that
// has merely lost its section must not open it.
func (n *Node) reopenAuth(a *Auth) (*auth.Config, error) {
	if a.Anonymous != config.On && !a.required() && (n.auth != nil || !httpx.IsLoopback(n.cfg.Listen)) {
		return nil, errors.New("auth: the file asks for no token any more: write 'keys: []' to accept none, " + anonymousHint)
	}
	return a.Open()
}
