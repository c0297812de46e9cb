package kalshi

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/internal/adapter"
)

const minRSABits = 2048

const checkKey = "check key_id and private_key, that they are for this host, and this machine's clock"

// signer proves that a handshake or a call is an account's.
type signer struct {
	keyID string
	key   crypto.Signer
}

func readSigner(o *adapter.Options) signer {
	s := signer{keyID: o.Secret("key_id")}
	if text := o.Secret("private_key"); text != "" {
		var err error
		if s.key, err = parseKey(text); err != nil {
			o.Fail("private_key", err.Error())
		}
	}
	return s
}

func parseKey(text string) (crypto.Signer, error) {
	// Environment files often hold a key on one line.
	block, _ := pem.Decode([]byte(strings.ReplaceAll(text, `\n`, "\n")))
	if block == nil {
		return nil, errors.New("it is not in PEM form: give the key's text, or its path in private_key_file")
	}
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	}
	if err == nil {
		switch key := key.(type) {
		case ed25519.PrivateKey:
			return key, nil
		case *rsa.PrivateKey:
			if key.N.BitLen() >= minRSABits {
				return key, nil
			}
		}
	}
	return nil, fmt.Errorf("want an unencrypted private key: Ed25519, or RSA of at least %d bits", minRSABits)
}

// sign completes one attempt at a call. The query is not signed.
func (s signer) sign(r *http.Request) error {
	header, err := s.headers(r.URL.Path)
	maps.Copy(r.Header, header)
	return err
}

// headers signs a GET of path, as of now.
func (s signer) headers(path string) (http.Header, error) {
	stamp := strconv.FormatInt(time.Now().UnixMilli(), 10)
	text := []byte(stamp + http.MethodGet + path)
	how := crypto.SignerOpts(crypto.Hash(0))
	if _, isRSA := s.key.(*rsa.PrivateKey); isRSA {
		digest := sha256.Sum256(text)
		text = digest[:]
		how = &rsa.PSSOptions{Hash: crypto.SHA256, SaltLength: rsa.PSSSaltLengthEqualsHash}
	}
	signature, err := s.key.Sign(rand.Reader, text, how)
	if err != nil {
		return nil, fmt.Errorf("private_key cannot sign: %w", err)
	}
	header := http.Header{}
	header.Set("KALSHI-ACCESS-KEY", s.keyID)
	header.Set("KALSHI-ACCESS-TIMESTAMP", stamp)
	header.Set("KALSHI-ACCESS-SIGNATURE", base64.StdEncoding.EncodeToString(signature))
	return header, nil
}
