package betfair

import (
	"cmp"
	"crypto/tls"
	"time"

	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
)

const (
	defaultTarget       = "tls://stream-api.betfair.com:443"
	defaultLoginURL     = "https://identitysso.betfair.com/api/login"
	defaultCertLoginURL = "https://identitysso-cert.betfair.com/api/certlogin"
	defaultKeepAliveURL = "https://identitysso.betfair.com/api/keepAlive"
	defaultCatalogueURL = "https://api.betfair.com/exchange/betting/rest/v1.0/listMarketCatalogue/"

	callsPerSecond = 5
	shortestWait   = 10 * time.Millisecond
	// defaultMaxResumeAge is far less than the time for which Betfair keeps a closed market.
	// A catch-up cannot say that a market has gone.
	defaultMaxResumeAge = 3 * time.Minute
)

func connect(c adapter.Config) (adapter.Live, error) {
	o := c.Options
	client := func(key, fallback string, config *tls.Config) *rest.Client {
		return rest.New(rest.Config{
			Base: o.URL(key, fallback, "https", "http"), PerSecond: callsPerSecond,
			MaxBodyBytes: c.MaxMessageBytes, TLS: config, Secrets: c.Secrets,
		})
	}
	loginURL := defaultLoginURL
	loginTLS := c.TLS
	if certified := withCertificate(o, c.TLS); certified != nil {
		loginURL = defaultCertLoginURL
		loginTLS = certified
	}
	conn := &connection{
		session: &session{
			appKey: o.Secret("app_key"), username: o.Text("username", ""), password: o.Secret("password"),
			login: client("login_url", loginURL, loginTLS), renewal: client("keep_alive_url", defaultKeepAliveURL, c.TLS),
			renewEvery: o.Duration("keep_alive", 10*time.Minute, shortestWait, 12*time.Hour),
			banWait:    o.Duration("ban_wait", 20*time.Minute, shortestWait, 24*time.Hour),
			logins:     rate.NewLimiter(rate.Every(loginEvery), loginBurst), secrets: c.Secrets, logger: c.Logger,
		},
		catalogue:    client("catalogue_url", defaultCatalogueURL, c.TLS),
		criteria:     readCriteria(o),
		busyWait:     o.Duration("busy_wait", 30*time.Second, shortestWait, time.Hour),
		maxResumeAge: o.Duration("max_resume_age", defaultMaxResumeAge, 0, 30*time.Minute),
		recovery:     subscriptionLimiter{first: time.Second, longest: 8 * time.Second},
		repair:       subscriptionLimiter{first: 30 * time.Second, longest: 15 * time.Minute},
		logger:       c.Logger,
	}
	if conn.session.username == "" {
		o.Fail("username", "is missing")
	}
	target, err := link.ParseTarget(cmp.Or(c.Target, defaultTarget), "tls", "tcp")
	if err != nil {
		return adapter.Live{}, err
	}
	conn.dialer = link.Dialer{Target: target, TLS: c.TLS, MaxMessageBytes: c.MaxMessageBytes}
	conn.fingerprint = conn.criteria.fingerprint(target.String())
	conn.ttl = cmp.Or(c.TTL, twoBeats(max(conn.criteria.HeartbeatMS, conn.criteria.ConflateMS)))
	return adapter.Live{Connection: conn, Target: target.String(), TTL: conn.ttl}, nil
}

// twoBeats is how long a stream may be silent, given the time between its heartbeats.
func twoBeats(heartbeatMS int64) time.Duration {
	return time.Duration(2*heartbeatMS+500) * time.Millisecond
}

// withCertificate returns nil unless the user has given a client certificate.
func withCertificate(o *adapter.Options, base *tls.Config) *tls.Config {
	cert := o.File("cert_file")
	key := o.File("key_file")
	if cert == nil && key == nil {
		return nil
	}
	if key == nil {
		key = cert
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		o.Fail("cert_file", "it and key_file must hold a PEM certificate and its unencrypted key: "+err.Error())
	}
	config := cmp.Or(base.Clone(), &tls.Config{MinVersion: tls.VersionTLS12})
	// Accounts' certificates are self-signed, so ours goes whichever authorities are named.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	return config
}
