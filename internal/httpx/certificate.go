package httpx

import (
	"bytes"
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"
)

// certificateLook is the least time between two looks at the files.
const certificateLook = time.Second

// TLS returns a server's configuration for a certificate and a key in PEM files. It follows
// the files as they change, and keeps the last good pair while they do not make one.
func TLS(certFile, keyFile string, logger *slog.Logger) (*tls.Config, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, logger: logger}
	if _, err := c.read(); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: c.current}, nil
}

type certificate struct {
	certFile, keyFile string
	logger            *slog.Logger

	mu        sync.Mutex
	pair      *tls.Certificate
	cert, key []byte
	looked    time.Time
	failing   bool
}

func (c *certificate) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.looked) >= certificateLook {
		changed, err := c.read()
		if changed {
			c.logger.Info("serving a new certificate", "file", c.certFile)
		} else if err != nil && !c.failing {
			c.logger.Warn("the certificate stays as it was", "file", c.certFile, "cause", err)
		}
		c.failing = err != nil
	}
	return c.pair, nil
}

// read goes by content, since a swapped link or a restored file may keep its time.
func (c *certificate) read() (changed bool, err error) {
	c.looked = time.Now()
	cert, certErr := os.ReadFile(c.certFile)
	key, keyErr := os.ReadFile(c.keyFile)
	if err := errors.Join(certErr, keyErr); err != nil || c.pair != nil && bytes.Equal(cert, c.cert) && bytes.Equal(key, c.key) {
		return false, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err == nil {
		c.pair = &pair
		c.cert = cert
		c.key = key
	}
	return err == nil, err
}
