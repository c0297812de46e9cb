package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// KafkaTLS encrypts the connections, if it is enabled or names a file. A broker's
// certificate is always verified.
type KafkaTLS struct {
	Enabled bool `yaml:"enabled"`
	// CAFile has the authorities to trust in place of the system's, as PEM.
	CAFile string `yaml:"ca-file"`
	// CertFile and KeyFile have the client's own certificate, for a broker that asks for one.
	CertFile string `yaml:"cert-file"`
	KeyFile  string `yaml:"key-file"`
}

// KafkaSASL is the login at the brokers. The zero value is none.
type KafkaSASL struct {
	// Mechanism is PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
	Mechanism string `yaml:"mechanism"`
	Username  string `yaml:"username"`
	Password  string `yaml:"password"`
}

// security returns the client's options for TLS and SASL. Its errors name a key and never
// quote a value, which may be a secret in the wrong place.
func (c KafkaConfig) security() (options []kgo.Opt, err error) {
	encrypted := c.TLS != KafkaTLS{}
	if encrypted {
		settings, err := c.TLS.load()
		if err != nil {
			return nil, fmt.Errorf("tls.%w", err)
		}
		options = append(options, kgo.DialTLSConfig(settings))
	}
	if c.SASL != (KafkaSASL{}) {
		mechanism, err := c.SASL.mechanism(encrypted)
		if err != nil {
			return nil, fmt.Errorf("sasl.%w", err)
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, nil
}

func (c KafkaTLS) load() (*tls.Config, error) {
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		authorities, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, fmt.Errorf("ca-file: %w", withoutPath(err))
		}
		settings.RootCAs = x509.NewCertPool()
		if !settings.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.New("ca-file: want a file of certificates in PEM")
		}
	}
	if c.CertFile != "" || c.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cert-file: want a file with a certificate, and its key in key-file: %w", withoutPath(err))
		}
		settings.Certificates = []tls.Certificate{certificate}
	}
	return settings, nil
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func (c KafkaSASL) mechanism(encrypted bool) (sasl.Mechanism, error) {
	if c.Username == "" {
		return nil, errors.New("username: give the name to log in with")
	}
	if c.Password == "" {
		return nil, errors.New("password: give the user's password")
	}
	switch strings.ToUpper(c.Mechanism) {
	case "SCRAM-SHA-256":
		return scram.Auth{User: c.Username, Pass: c.Password}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: c.Username, Pass: c.Password}.AsSha512Mechanism(), nil
	case "PLAIN":
		if !encrypted {
			return nil, errors.New("mechanism: PLAIN sends the password as it is, so enable tls")
		}
		return plain.Auth{User: c.Username, Pass: c.Password}.AsMechanism(), nil
	}
	return nil, errors.New("mechanism: want PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
}
