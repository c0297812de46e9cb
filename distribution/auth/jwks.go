package auth

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/MicahParks/jwkset"
)

const (
	maxSetBytes = 1 << 20
	maxSetKeys  = 256
	minRSABits  = 2048
)

var (
	rsaAlgorithms    = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}
	curveAlgorithms  = map[string][]string{"P-256": {"ES256"}, "P-384": {"ES384"}, "P-521": {"ES512"}}
	publicAlgorithms = append([]string{"ES256", "ES384", "ES512", "EdDSA"}, rsaAlgorithms...)
)

// readSigners passes over the keys that cannot verify a signature, as RFC 7517 asks.
func readSigners(from io.Reader) ([]*signer, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxSetBytes+1))
	if err != nil {
		return nil, err
	}
	var set struct{ Keys []json.RawMessage }
	switch {
	case len(data) > maxSetBytes:
		return nil, fmt.Errorf("it is larger than %d MiB", maxSetBytes>>20)
	case json.Unmarshal(data, &set) != nil || set.Keys == nil:
		return nil, errors.New(`it is not JSON with a list of "keys"`)
	case len(set.Keys) > maxSetKeys:
		return nil, fmt.Errorf("it has more than %d keys", maxSetKeys)
	}
	var signers []*signer
	for _, raw := range set.Keys {
		if s := readSigner(raw); s != nil {
			signers = append(signers, s)
		}
	}
	return signers, nil
}

func readSigner(raw json.RawMessage) *signer {
	var m jwkset.JWKMarshal
	if json.Unmarshal(raw, &m) != nil || m.USE != "" && m.USE != jwkset.UseSig ||
		m.KEYOPS != nil && !slices.Contains(m.KEYOPS, jwkset.KeyOpsVerify) {
		return nil
	}
	// Only the public numbers are read: no secret, and no certificate or link to one.
	public := jwkset.JWKMarshal{KTY: m.KTY, CRV: m.CRV, X: m.X, Y: m.Y, N: m.N, E: m.E}
	jwk, err := jwkset.NewJWKFromMarshal(public, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
	if err != nil {
		return nil
	}
	s := &signer{id: m.KID, key: jwk.Key()}
	switch key := s.key.(type) {
	case *rsa.PublicKey:
		if key.N.BitLen() >= minRSABits {
			s.algorithms = rsaAlgorithms
		}
	case *ecdsa.PublicKey:
		s.algorithms = curveAlgorithms[key.Params().Name]
	case ed25519.PublicKey:
		s.algorithms = []string{"EdDSA"}
	}
	if stated := m.ALG.String(); s.takes(stated) {
		s.algorithms = []string{stated}
	} else if stated != "" {
		return nil
	}
	encoded, err := x509.MarshalPKIXPublicKey(s.key)
	s.digest = sha256.Sum256(encoded)
	if err != nil || s.algorithms == nil {
		return nil
	}
	return s
}
