package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// issuerSkew is how far an issuer's clock may be ahead of ours. Expiry gets no such grace.
const issuerSkew = 5 * time.Second

// expectations are the iss and aud that a JWT must have, where they are not empty.
type expectations struct{ issuer, audience string }

// signer is a key that verifies JWTs, by the algorithms of its type and no others.
type signer struct {
	id         string
	key        jwt.VerificationKey
	algorithms []string
	digest     digest
}

func (s *signer) takes(algorithm string) bool { return slices.Contains(s.algorithms, algorithm) }

func newSecret(secret string) (*signer, error) {
	if len(secret) < minSecretBytes {
		return nil, fmt.Errorf("the JWT secret is too easy to guess: use %d characters or more, such as the output of 'openssl rand -hex 32'", minSecretBytes)
	}
	return &signer{key: []byte(secret), algorithms: []string{"HS256", "HS384", "HS512"}, digest: sha256.Sum256([]byte(secret))}, nil
}

var (
	errForged  = errors.New("the token is not signed by a key and an algorithm that this gateway accepts")
	errExpired = errors.New("the token has expired")
)

func (a *Authority) verifyJWT(ctx context.Context, token string) (*Grant, error) {
	options := []jwt.ParserOption{
		jwt.WithExpirationRequired(), jwt.WithTimeFunc(a.now), jwt.WithLeeway(issuerSkew), jwt.WithIssuer(a.expects.issuer),
	}
	if a.expects.audience != "" {
		options = append(options, jwt.WithAudience(a.expects.audience))
	}
	var by *signer
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(token, claims, func(t *jwt.Token) (key any, err error) {
		if by, err = a.signerOf(ctx, t); err != nil {
			return nil, err
		}
		return by.key, nil
	}, options...)
	if err != nil {
		return nil, explain(err)
	}
	grant, err := grantOf(claims)
	if err != nil {
		return nil, fmt.Errorf("the token's claim %w", err)
	}
	if !a.now().Before(grant.Expires) {
		return nil, errExpired
	}
	grant.basis = by.digest
	grant.expects = new(a.expects)
	return grant, nil
}

func (a *Authority) signerOf(ctx context.Context, t *jwt.Token) (*signer, error) {
	_, extended := t.Header["crit"]
	id, _ := t.Header["kid"].(string)
	switch algorithm := t.Method.Alg(); {
	case extended:
	case a.secret != nil && a.secret.takes(algorithm):
		return a.secret, nil
	case a.jwks != nil && slices.Contains(publicAlgorithms, algorithm):
		return a.jwks.find(ctx, id, algorithm)
	}
	return nil, errForged
}

// explain uses words of our own, because the library's may quote parts of the token.
func explain(err error) error {
	switch {
	case errors.Is(err, ErrUnavailable):
		return ErrUnavailable
	case errors.Is(err, jwt.ErrTokenMalformed):
		return errUnknown
	case !errors.Is(err, jwt.ErrTokenInvalidClaims):
		return errForged
	case errors.Is(err, jwt.ErrTokenExpired):
		return errExpired
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return errors.New("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return errors.New("the token is from another issuer")
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return errors.New("the token is for another audience")
	}
	return errors.New("the token needs a numeric exp, and an iss and aud where the gateway expects them")
}

// latestExpiry keeps exp within what every client's numbers can hold, in milliseconds.
var latestExpiry = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

func grantOf(claims jwt.MapClaims) (*Grant, error) {
	var r Rights
	err := errors.Join(readClaim(claims, "sub", &r.Subject, "a string"), readClaim(claims, "check", &r.Check, "true or false"),
		readNames(claims, "feeds", &r.Feeds), readNames(claims, "sports", &r.Sports))
	if err != nil {
		return nil, err
	}
	expires, err := claims.GetExpirationTime()
	if err != nil || expires.After(latestExpiry) {
		return nil, errors.New("exp must be in seconds")
	}
	grant, err := r.grant()
	if err == nil {
		grant.Expires = expires.Time
	}
	return grant, err
}

// readClaim leaves into alone if the claim is absent. A null is of the wrong type.
func readClaim[T any](claims jwt.MapClaims, name string, into *T, want string) error {
	value, present := claims[name]
	if typed, ok := value.(T); ok {
		*into = typed
	} else if present {
		return fmt.Errorf("%s must be %s", name, want)
	}
	return nil
}

func readNames(claims jwt.MapClaims, name string, into *[]string) error {
	const want = "a list of names"
	var entries []any
	if err := readClaim(claims, name, &entries, want); err != nil || entries == nil {
		return err
	}
	*into = make([]string, len(entries))
	for i, entry := range entries {
		var ok bool
		(*into)[i], ok = entry.(string)
		if !ok {
			return fmt.Errorf("%s must be %s", name, want)
		}
	}
	return nil
}

// Mint signs a JWT that an Authority with the same Secret, Issuer and Audience accepts.
func (cfg Config) Mint(r Rights, expires time.Time) (string, error) {
	secret, secretErr := newSecret(cfg.Secret)
	if _, err := r.grant(); err != nil || secretErr != nil {
		return "", errors.Join(secretErr, err)
	}
	claims := jwt.MapClaims{"exp": expires.Unix(), "check": r.Check}
	for name, text := range map[string]string{"sub": r.Subject, "iss": cfg.Issuer, "aud": cfg.Audience} {
		if text != "" {
			claims[name] = text
		}
	}
	for name, list := range map[string][]string{"feeds": r.Feeds, "sports": r.Sports} {
		if list != nil {
			claims[name] = list
		}
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(secret.key)
}
