package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Every client sends the key. Only a secure service asks for it.
const keyHeader = "X-Api-Key"

var (
	apiKey                     = rand.Text()
	ownCertificate, privateKey = newCertificate()
)

// newCertificate makes one for loopback, and returns it with its key, both as PEM.
func newCertificate() (certificate, key []byte) {
	public, private, _ := ed25519.GenerateKey(nil) // The system's randomness does not fail.
	template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(certificateErr, keyErr); err != nil {
		panic(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func trustOwn() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ownCertificate)
	return &tls.Config{RootCAs: roots}
}

// secured adds TLS, and a key that is limited to the first feed, to a service's settings.
func secured(settings, dir string) (string, error) {
	file := filepath.Join(dir, "tls.pem")
	settings += fmt.Sprintf("\ntls: {cert: %q, key: %[1]q}\nauth: {keys: [{name: bench, key: %s, feeds: [f], check: true}]}", file, apiKey)
	return settings, os.WriteFile(file, slices.Concat(ownCertificate, privateKey), 0o600)
}

// secureFanOut measures what TLS and a limited token cost.
func secureFanOut(r *rig) error {
	const work = "Fan-out with TLS and a token, deliveries/s"
	var rates [2]float64
	for i, name := range []string{"with", "without"} {
		s, err := r.serve(setup{secure: i == 0}, fanOutBook)
		if err != nil {
			return err
		}
		a, err := s.gather(r, r.subscribers)
		if err != nil {
			return err
		}
		got, err := s.flood(r, a, r.window/4, r.period)
		if err != nil {
			return err
		}
		rates[i] = got.perSecond
		r.report.add(work, name, got.perSecond)
		r.clear()
	}
	r.report.add(work, "ratio", rates[0]/rates[1])
	return nil
}
