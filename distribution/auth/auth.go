// Package auth turns a token, which is an API key or a JWT, into what its holder may do.
//
// Whatever it cannot read gives no right at all. Its errors are for whoever sent the
// token, and never quote it.
//
// It is public only so that other folders of this module can import it, and may change.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

const (
	maxKeys       = 1000
	maxTokenBytes = 8 << 10
	minKeyBytes   = 16
	// minSecretBytes is the size of HS256's hash, which RFC 7518 asks of its key.
	minSecretBytes = 32
)

// ErrUnavailable means that a token can be neither accepted nor refused just now.
var ErrUnavailable = errors.New("the gateway cannot fetch the keys that sign tokens")

var errUnknown = errors.New("the token is neither a known key nor a JWT")

// Rights are what a token may do.
type Rights struct {
	// Subject names its holder.
	Subject string
	// Feeds and Sports limit the markets that exist for it. Nil sets no limit, and an empty list is an error.
	Feeds, Sports []string
	// Check lets it call /v1/check.
	Check bool
}

func (r Rights) grant() (*Grant, error) {
	for name, list := range map[string][]string{"feeds": r.Feeds, "sports": r.Sports} {
		if list != nil && (len(list) == 0 || slices.Contains(list, "")) {
			return nil, fmt.Errorf("%s is empty or has an empty name: leave it out to allow all", name)
		}
	}
	return &Grant{Subject: r.Subject, Scope: protocol.NewScope(r.Feeds, r.Sports), Check: r.Check}, nil
}

// Grant is what a token may do. It never changes.
type Grant struct {
	Subject string
	Scope   *protocol.Scope
	Check   bool
	// Expires is zero for never.
	Expires time.Time

	// basis is the API key, or the key that signed the JWT, and expects what the JWT was held to.
	basis   digest
	expects *expectations
}

// Anonymous is everyone's Grant where there is no Authority.
var Anonymous = &Grant{Check: true}

type digest [sha256.Size]byte

// Key is an API key.
type Key struct {
	Token string
	Rights
}

// Config says which tokens are good. The zero Config accepts none.
type Config struct {
	Keys []Key
	// Secret, of 32 characters or more, verifies the JWTs that are signed with HMAC.
	Secret string
	// JWKS is the URL or file of the public keys that verify other JWTs. It is read again
	// every JWKSRefresh, by default 5 minutes, and when a token names an unknown key.
	JWKS        string
	JWKSRefresh time.Duration
	// Issuer and Audience, if set, must be a JWT's iss and aud.
	Issuer, Audience string
	// Logger and Now must be set for New. A gateway sets its own.
	Logger *slog.Logger
	Now    func() time.Time
}

// Validate returns the error, if any, for which New would refuse the Config.
func (cfg Config) Validate() error {
	cfg.Logger = slog.New(slog.DiscardHandler)
	cfg.Now = time.Now
	_, err := New(cfg, nil)
	return err
}

// Authority judges tokens. It is safe for concurrent use. A nil Authority asks for none.
type Authority struct {
	keys    []*Grant
	secret  *signer
	jwks    *keySet
	expects expectations
	now     func() time.Time
}

// New reads a JWKS that is a file. One at a URL is fetched when it is needed, unless the
// previous Authority, which may be nil, has it already.
func New(cfg Config, previous *Authority) (*Authority, error) {
	a := &Authority{expects: expectations{cfg.Issuer, cfg.Audience}, now: cfg.Now}
	if len(cfg.Keys) > maxKeys {
		return nil, fmt.Errorf("there may be %d keys: give more callers JWTs", maxKeys)
	}
	for i, key := range cfg.Keys {
		if err := a.addKey(key); err != nil {
			return nil, fmt.Errorf("key %d (%.80q): %w", i+1, key.Subject, err)
		}
	}
	var err error
	if cfg.Secret != "" {
		a.secret, err = newSecret(cfg.Secret)
	}
	if cfg.JWKS != "" && err == nil {
		if a.jwks, err = newKeySet(cfg); err == nil && previous != nil {
			a.jwks.inherit(previous.jwks)
		}
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

func (a *Authority) addKey(key Key) error {
	grant, err := key.grant()
	switch {
	case err != nil:
		return err
	case len(key.Token) < minKeyBytes || len(key.Token) > maxTokenBytes ||
		strings.ContainsFunc(key.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fmt.Errorf("a key has %d to %d ASCII characters, and no space", minKeyBytes, maxTokenBytes)
	}
	grant.basis = sha256.Sum256([]byte(key.Token))
	if a.findKey(grant.basis) != nil {
		return errors.New("it is the same as an earlier one")
	}
	a.keys = append(a.keys, grant)
	return nil
}

// findKey takes as long whichever key matches, and however nearly.
func (a *Authority) findKey(basis digest) (found *Grant) {
	for _, key := range a.keys {
		if subtle.ConstantTimeCompare(key.basis[:], basis[:]) == 1 {
			found = key
		}
	}
	return found
}

// Verify returns a token's Grant, or says why it has none. It may wait for a JWKS.
func (a *Authority) Verify(ctx context.Context, token string) (*Grant, error) {
	switch {
	case a == nil:
		return Anonymous, nil
	case token == "":
		return nil, errors.New("this gateway needs a token: send it as 'Authorization: Bearer TOKEN'")
	case len(token) > maxTokenBytes:
		return nil, fmt.Errorf("a token may have %d bytes", maxTokenBytes)
	}
	if key := a.findKey(sha256.Sum256([]byte(token))); key != nil {
		return key, nil
	}
	return a.verifyJWT(ctx, token)
}

// Upholds reports whether a Grant's token, expiry aside, would be given the same scope now.
// The Grant may be from another Authority.
func (a *Authority) Upholds(g *Grant) bool {
	switch {
	case a == nil:
		return true
	case g.expects == nil:
		return slices.ContainsFunc(a.keys, func(key *Grant) bool { return key.basis == g.basis && key.Scope.Equal(g.Scope) })
	}
	return *g.expects == a.expects && (a.secret != nil && a.secret.digest == g.basis || a.jwks != nil && a.jwks.has(g.basis))
}

// Maintain fetches the JWKS if that is due, and reports whether a key has gone from it
// since the last call. It is to be called every second.
func (a *Authority) Maintain(ctx context.Context) (withdrawn bool) {
	return a != nil && a.jwks != nil && a.jwks.maintain(ctx)
}
