package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func jwk(id string, key crypto.PublicKey) jwkset.JWKMarshal {
	options := jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: id}, Marshal: jwkset.JWKMarshalOptions{Private: true}}
	return must(jwkset.NewJWKFromKey(key, options)).Marshal()
}

func set(keys ...jwkset.JWKMarshal) []byte { return must(json.Marshal(jwkset.JWKSMarshal{Keys: keys})) }

func sign(method jwt.SigningMethod, id string, key crypto.PrivateKey) string {
	token := jwt.NewWithClaims(method, jwt.MapClaims{"exp": 1e10})
	if id != "" {
		token.Header["kid"] = id
	}
	return must(token.SignedString(key))
}

func newEC() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func TestAKeyVerifiesOnlyTheAlgorithmsOfItsType(t *testing.T) {
	strong, weak, ec := must(rsa.GenerateKey(rand.Reader, 2048)), must(rsa.GenerateKey(rand.Reader, 1024)), newEC()
	ed, shared := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), []byte(strings.Repeat("s", 32))
	pinned, forEncryption := jwk("pinned", strong.Public()), jwk("enc", ec.Public())
	pinned.ALG, forEncryption.USE = jwkset.AlgRS256, jwkset.UseEnc
	file := filepath.Join(t.TempDir(), "jwks.json")
	if err := os.WriteFile(file, set(
		jwk("rsa", strong.Public()), jwk("weak", weak.Public()), jwk("ec", ec.Public()), jwk("ec2", newEC().Public()),
		jwk("ed", ed.Public()), jwk("oct", shared), pinned, forEncryption, jwkset.JWKMarshal{KTY: "future"},
	), 0o600); err != nil {
		t.Fatal(err)
	}
	a := must(New(Config{JWKS: file, Now: time.Now}, nil))
	for _, c := range []struct {
		method jwt.SigningMethod
		id     string
		key    crypto.PrivateKey
		good   bool
	}{
		{jwt.SigningMethodRS256, "rsa", strong, true}, {jwt.SigningMethodPS384, "rsa", strong, true},
		{jwt.SigningMethodRS256, "pinned", strong, true}, {jwt.SigningMethodPS256, "pinned", strong, false},
		{jwt.SigningMethodES256, "ec", ec, true}, {jwt.SigningMethodES256, "rsa", ec, false},
		{jwt.SigningMethodES256, "enc", ec, false}, {jwt.SigningMethodES256, "", ec, false},
		{jwt.SigningMethodEdDSA, "", ed, true}, {jwt.SigningMethodRS256, "weak", weak, false},
		{jwt.SigningMethodHS256, "oct", shared, false}, {jwt.SigningMethodHS256, "ed", []byte(ed[32:]), false},
		{jwt.SigningMethodHS256, "", []byte{}, false},
	} {
		if grant, err := a.Verify(t.Context(), sign(c.method, c.id, c.key)); (err == nil) != c.good || c.good && grant.Check {
			t.Errorf("%s by %q: %+v, %v", c.method.Alg(), c.id, grant, err)
		}
	}
}

func TestAJWKSIsFollowedWithinBounds(t *testing.T) {
	var (
		published atomic.Pointer[[]byte]
		fetches   atomic.Int64
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		_, _ = w.Write(*published.Load())
	}))
	defer server.Close()
	now, first, second := time.Unix(1e9, 0), newEC(), newEC()
	cfg := Config{JWKS: server.URL, Now: func() time.Time { return now }, Logger: slog.New(slog.DiscardHandler)}
	a := must(New(cfg, nil))
	expect := func(after time.Duration, id string, key *ecdsa.PrivateKey, want error, wantFetches int64) *Grant {
		t.Helper()
		now = now.Add(after)
		grant, err := a.Verify(t.Context(), sign(jwt.SigningMethodES256, id, key))
		if !errors.Is(err, want) || fetches.Load() != wantFetches {
			t.Fatalf("%v after %d fetches, want %v after %d", err, fetches.Load(), want, wantFetches)
		}
		return grant
	}
	published.Store(new([]byte("<html>")))
	expect(0, "1", first, ErrUnavailable, 1)
	published.Store(new(set(jwk("1", first.Public()))))
	old := expect(minPause, "1", first, nil, 2)

	published.Store(new(set(jwk("1", first.Public()), jwk("2", second.Public()))))
	expect(minPause-1, "2", second, errForged, 2)
	current := expect(1, "2", second, nil, 3)

	published.Store(new(set(jwk("2", second.Public()))))
	if now = now.Add(defaultRefresh - 1); a.Maintain(t.Context()) || !a.Upholds(old) {
		t.Fatal("the keys were fetched early")
	}
	if now = now.Add(1); !a.Maintain(t.Context()) || a.Upholds(old) || !a.Upholds(current) || !must(New(cfg, a)).Upholds(current) {
		t.Fatal("not just the first key was withdrawn")
	}

	published.Store(new(make([]byte, maxSetBytes+1)))
	if now = now.Add(maxAge - minPause); a.Maintain(t.Context()) {
		t.Fatal("an outage withdrew the keys at once")
	}
	expect(0, "2", second, nil, 5)
	if now = now.Add(minPause); !a.Maintain(t.Context()) || a.Upholds(current) {
		t.Fatal("the keys outlast any outage")
	}
}

func TestMistakesInAConfigAreNamedWithoutItsSecrets(t *testing.T) {
	const key = "hush-0123456789abcdef"
	for want, cfg := range map[string]Config{
		"16 to":           {Keys: []Key{{Token: "hush"}}},
		"no space":        {Keys: []Key{{Token: key + " 1"}}},
		"an earlier one":  {Keys: []Key{{Token: key}, {Token: key}}},
		"sports is empty": {Keys: []Key{{key, Rights{Sports: []string{}}}}},
		"32 characters":   {Secret: key},
		"https://":        {JWKS: "http://keys.test/?hush"},
		"every 10s":       {JWKS: "https://keys.test", JWKSRefresh: time.Second},
	} {
		if _, err := New(cfg, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
