package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"

	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
)

const secret = "0123456789abcdef0123456789abcdef"

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// issuer publishes one key, and signs with that or any other.
type issuer struct {
	key  *ecdsa.PrivateKey
	auth *auth.Config
}

func newIssuer(t *testing.T) *issuer {
	i := &issuer{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	jwk := must(jwkset.NewJWKFromKey(&i.key.PublicKey, jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: "k"}}))
	jwks := must(json.Marshal(jwkset.JWKSMarshal{Keys: []jwkset.JWKMarshal{jwk.Marshal()}}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(jwks) }))
	t.Cleanup(server.Close)
	i.auth = &auth.Config{Secret: secret, JWKS: server.URL, Issuer: "us", Audience: "odds"}
	return i
}

// signed makes a token that is good but for the changes, its method and its key.
func signed(method jwt.SigningMethod, key jwt.VerificationKey, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": "us", "aud": "odds", "exp": nowMS/1000 + 3600, "check": true}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(name string, _ any) bool { return claims[name] == "absent" })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = "k"
	return must(token.SignedString(key))
}

func with(changes jwt.MapClaims) string {
	return signed(jwt.SigningMethodHS256, []byte(secret), changes)
}

func (i *issuer) badTokens() map[string]string {
	public := must(x509.MarshalPKIXPublicKey(&i.key.PublicKey))
	limited, unlimited := strings.Split(with(jwt.MapClaims{"feeds": []string{"g"}}), "."), strings.Split(with(nil), ".")
	return map[string]string{
		"none":                "",
		"an unknown key":      "no-such-key-0123456789",
		"the secret itself":   secret,
		"expired":             with(jwt.MapClaims{"exp": nowMS/1000 - 60}),
		"expired just now":    with(jwt.MapClaims{"exp": nowMS / 1000}),
		"never expiring":      with(jwt.MapClaims{"exp": "absent"}),
		"not yet valid":       with(jwt.MapClaims{"nbf": nowMS/1000 + 60}),
		"another secret":      signed(jwt.SigningMethodHS256, []byte(secret+"!"), nil),
		"another key":         signed(jwt.SigningMethodES256, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), nil),
		"another curve":       signed(jwt.SigningMethodES384, must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), nil),
		"altered claims":      limited[0] + "." + unlimited[1] + "." + limited[2],
		"no signature":        unlimited[0] + "." + unlimited[1] + ".",
		"alg none":            signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil),
		"HS256 by public key": signed(jwt.SigningMethodHS256, public, nil),
		"HS256 by its PEM":    signed(jwt.SigningMethodHS256, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), nil),
		"wrong issuer":        with(jwt.MapClaims{"iss": "them"}),
		"no issuer":           with(jwt.MapClaims{"iss": "absent"}),
		"wrong audience":      signed(jwt.SigningMethodES256, i.key, jwt.MapClaims{"aud": "mail"}),
		"no audience":         with(jwt.MapClaims{"aud": "absent"}),
		"empty feeds":         with(jwt.MapClaims{"feeds": []string{}}),
		"null feeds":          with(jwt.MapClaims{"feeds": nil}),
		"feeds as text":       with(jwt.MapClaims{"feeds": "g"}),
		"sports as numbers":   with(jwt.MapClaims{"sports": []int{1}}),
		"check as text":       with(jwt.MapClaims{"check": "false"}),
	}
}

// patterns lists what was registered with a mux, which keeps that to itself.
func patterns(v reflect.Value, found map[string]bool) {
	switch v.Kind() {
	case reflect.Pointer:
		patterns(v.Elem(), found)
	case reflect.Slice:
		for i := range v.Len() {
			patterns(v.Index(i), found)
		}
	case reflect.Map:
		for _, value := range v.Seq2() {
			patterns(value, found)
		}
	case reflect.Struct:
		if v.Type().String() == "http.pattern" {
			found[v.FieldByName("str").String()] = true
		}
		for i := range v.NumField() {
			patterns(v.Field(i), found)
		}
	}
}

// everyRoute returns a request for each route that is not known to be open, and for each
// that hides behind another's pattern. All of them are about the market f:1.
func (r *rig) everyRoute() []string {
	found := map[string]bool{}
	if patterns(reflect.ValueOf(r.gateway.mux), found); !found["GET /v1/stream"] || !found["GET /v1/cuts/{shard}"] {
		r.Fatalf("the mux has only %v", found)
	}
	const bet = `{"market":"f:1","selection":"h","price":"2"}`
	requests := []string{"GET /v1/markets/f:1/history", "GET /v1/events/f:e1/lines", `POST /v1/check {"legs":[` + bet + `]}`}
	fill := strings.NewReplacer("events/{id...}", "events/f:e1", "{shard}", "main", "{position}", "11", "/v1/check", "/v1/check "+bet)
	for _, pattern := range slices.Sorted(maps.Keys(found)) {
		if !slices.Contains([]string{"GET /{$}", "GET /assets/{name}", "GET /openapi.yaml", "GET /asyncapi.yaml"}, pattern) {
			requests = append(requests, regexp.MustCompile(`\{\w+\.*\}`).ReplaceAllString(fill.Replace(pattern), "f:1"))
		}
	}
	return requests
}

// carrier is a way to send a token to /v1/stream.
type carrier struct {
	query  string
	header http.Header
}

func carriers(token string) []carrier {
	return []carrier{
		{"", bearer(token)}, {"", http.Header{"X-Api-Key": {token}}}, {"access_token=" + url.QueryEscape(token), http.Header{}},
		{"", http.Header{"Sec-Websocket-Protocol": {"oddspine.v1, oddspine.bearer." + base64.RawURLEncoding.EncodeToString([]byte(token))}}},
	}
}

func TestBadTokensGetNothingOnAnyRouteOrTransport(t *testing.T) {
	i := newIssuer(t)
	r := newRig(t, Config{Auth: i.auth, Limits: Limits{RequestRate: 10_000}})
	r.serve(scripted.Quote("f:1", 200))
	good := signed(jwt.SigningMethodES256, i.key, nil)
	holder := r.dialWith("", bearer(good))
	holder.expect("authorized")
	upgrade := http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	for name, token := range i.badTokens() {
		t.Run(name, func(t *testing.T) {
			r := &rig{T: t, url: r.url, gateway: r.gateway}
			refused := func(request string, header http.Header) {
				t.Helper()
				if body := r.expect(request, header, 401, "token"); token != "" && strings.Contains(body, token[len(token)-10:]) {
					t.Errorf("the token is echoed: %s", body)
				}
			}
			for _, request := range r.everyRoute() {
				refused(request, bearer(token))
				refused(request, http.Header{"X-Api-Key": {token}})
			}
			for _, c := range carriers(token) {
				refused("GET /v1/stream?"+c.query, c.header)
				maps.Copy(c.header, upgrade)
				refused("GET /v1/stream?"+c.query, c.header)
			}
		})
		holder.send(`{"op":"auth","id":"new","token":"` + token + `"}`)
		holder.expect("error", `"id":"new","code":"unauthorized"`)
	}

	for _, c := range carriers(good) {
		r.listen(c.query, c.header).expect("quote", "f:1")
		socket := r.dialWith(c.query, c.header)
		socket.expect("authorized", `"time":1000000,"expires_at":4600000`)
		if offered := c.header.Get("Sec-Websocket-Protocol") != ""; offered != (socket.ws.Subprotocol() == "oddspine.v1") {
			t.Errorf("the subprotocol is %q", socket.ws.Subprotocol())
		}
	}
	r.expect("GET /v1/markets/f:1", bearer(with(nil)), 200, "Team h")
	r.expect("GET /v1/markets/f:1?access_token="+good, nil, 401, "needs a token")
	r.expect("GET /assets/../v1/markets", nil, 401, "needs a token")
	for _, open := range []string{"/", "/assets/main.js", "/openapi.yaml", "/asyncapi.yaml"} {
		r.expect("GET "+open, nil, 200, "")
	}
}

// A market outside the scope must look exactly as one that does not exist.
func TestTokensOfAnotherScopeGetWhatAnEmptyGatewayGives(t *testing.T) {
	r := newRig(t, Config{Auth: &auth.Config{Secret: secret}})
	w := r.serve()
	w.judge = func(market.Check) market.Verdict { t.Error("the writer was asked"); return market.Verdict{} }
	tokens := []string{
		with(jwt.MapClaims{"feeds": []string{"g"}}), with(jwt.MapClaims{"sports": []string{"tennis"}}),
		with(jwt.MapClaims{"feeds": []string{"f"}, "sports": []string{"tennis"}}),
	}
	var streams []*socketClient
	replies := func() (all []string) {
		for _, token := range tokens {
			for _, request := range slices.DeleteFunc(r.everyRoute(), func(request string) bool { return request == "GET /v1/stream" }) {
				words := append(strings.SplitN(request, " ", 3), "")
				req, reply := httptest.NewRequest(words[0], words[1], strings.NewReader(words[2])), httptest.NewRecorder()
				req.Header, req.RemoteAddr = bearer(token), "127.0.0.1:1"
				r.gateway.ServeHTTP(reply, req)
				all = append(all, request+": "+reply.Result().Status+reply.Body.String())
			}
			socket := r.dialWith("", bearer(token))
			socket.send(`{"op":"subscribe","id":"a","markets":["f:1"],"feeds":["f"],"sports":["soccer"]}`)
			socket.expect("authorized")
			for _, c := range []*socketClient{socket, r.listen("", bearer(token))} {
				c.expect("synced")
				streams = append(streams, c)
			}
		}
		return all
	}
	before := replies()
	w.publish(func(s *scripted.Writer) { s.Next().Set(scripted.Quote("f:1", 200)) })
	r.awaitMetric(`markets{shard="main"} 1`)
	for i, reply := range replies() {
		if reply != before[i] || strings.HasPrefix(reply, "GET /v1/cuts") != strings.Contains(reply, "403 Forbidden") {
			t.Errorf("\n got %s\nwith no market: %s", reply, before[i])
		}
	}
	w.publish(func(s *scripted.Writer) {
		s.Next().Set(scripted.Quote("f:1", 300))
		s.Next().Remove("f:1")
	})
	r.stop()
	for _, c := range streams {
		for m, err := c.read(); err == nil; m, err = c.read() {
			if m.Market != "" {
				t.Errorf("a stream was sent %s", m.Raw)
			}
		}
	}
}

func TestAddressesAreLimitedBehindATrustedProxy(t *testing.T) {
	r := newRig(t, Config{
		Auth: &auth.Config{Secret: secret}, AllowedOrigins: []string{"*"}, TrustedProxies: []string{"127.0.0.1"},
		Limits: Limits{IPRate: 5, IPConnections: 1},
	})
	r.serve()
	from := func(address, token string) http.Header {
		header := bearer(token)
		header.Set("X-Forwarded-For", address)
		return header
	}
	token := with(nil)
	for range 10 {
		r.expect("GET /v1/markets", from("192.0.2.1", token), 200, "")
	}
	r.expect("GET /v1/markets", from("192.0.2.9, 192.0.2.1", token), 429, "5 requests a second")
	r.expect("GET /v1/markets", from("192.0.2.2", "guess"), 401, "")
	r.expect("GET /v1/markets", from("192.0.2.2", token), 429, "failed authentication")

	socket := r.dialWith("", from("192.0.2.3", token))
	r.expect("GET /v1/stream", from("192.0.2.3", token), 429, "1 connections")
	socket.ws.Close()
	eventually(t, "the socket has ended", func() bool {
		return r.gateway.sockets.Load() == 0
	})
	r.listen("", from("192.0.2.3", token)).expect("synced")
	r.awaitMetric(`refusals_total{reason="rate"} 2`)
	r.awaitMetric(`refusals_total{reason="connections"} 1`)
	r.expect("OPTIONS /v1/check", http.Header{"Origin": {"https://app.test"}, "Access-Control-Request-Method": {"POST"}}, 204, "")
}
