package node

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/internal/httpx"
)

// minSecretBytes keeps a secret from being guessed.
const minSecretBytes = 16

// Admin says who may use the admin routes.
type Admin struct {
	Token     string   `yaml:"token" config:"nonempty"`
	TokenFile string   `yaml:"token_file" config:"nonempty"`
	Hosts     []string `yaml:"hosts"`
}

func (a *Admin) access() (admin.Access, error) {
	token, err := readSecret("admin.token", a.Token, a.TokenFile)
	return admin.Access{Token: token, Hosts: a.Hosts, WrongTokens: admin.NewWrongTokens()}, err
}

// TLS names the PEM files with which both ports are served. Without them they are plain HTTP.
type TLS struct {
	Cert string `yaml:"cert" config:"nonempty"`
	Key  string `yaml:"key" config:"nonempty"`
}

func (t *TLS) open(logger *slog.Logger) (*tls.Config, error) {
	switch {
	case *t == TLS{}:
		return nil, nil
	case t.Cert == "" || t.Key == "" || strings.Contains(t.Cert+t.Key, "-----BEGIN"):
		return nil, errors.New("tls: give both cert and key, as the paths of files")
	}
	cfg, err := httpx.TLS(t.Cert, t.Key, logger)
	if err != nil {
		return nil, fmt.Errorf("tls: %s", strings.TrimPrefix(err.Error(), "tls: "))
	}
	return cfg, nil
}

// secrets are what the configuration names, read.
type secrets struct {
	// auth is nil if the gateway asks for no token, and tls if the ports are plain.
	auth                      *auth.Config
	tls                       *tls.Config
	natsToken, reconcileToken string
}

func (n *Node) readSecrets() error {
	c := &n.cfg
	var errs [6]error
	n.admin.Access, errs[0] = c.Admin.access()
	n.auth, errs[1] = c.Auth.Open()
	n.tls, errs[2] = c.TLS.open(n.logger)
	n.natsToken, errs[3] = readSecret("nats_token", c.NATSToken, c.NATSTokenFile)
	n.reconcileToken, errs[4] = readSecret("reconcile.token", c.Reconcile.Token, c.Reconcile.TokenFile)
	errs[5] = c.checkExposure()
	return errors.Join(errs[:]...)
}

// readSecret returns the value of a key, or the content of the file that KEY_file names, or "".
func readSecret(key, value, file string) (string, error) {
	if value != "" && file != "" {
		return "", fmt.Errorf("give %s or %s_file, not both", key, key)
	}
	if file != "" {
		content, err := os.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("%s_file: %w", key, err)
		}
		value = strings.TrimPrefix(string(content), "\ufeff")
	}
	if value = strings.TrimSpace(value); (value != "" || file != "") && len(value) < minSecretBytes {
		return "", errors.New(key + " is too easy to guess: use 16 characters or more, such as the output of 'openssl rand -hex 16'")
	}
	return value, nil
}
