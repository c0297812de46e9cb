package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/internal/httpx"
)

const (
	defaultRefresh = 5 * time.Minute
	// minPause lies between any two fetches, however many unknown key IDs come.
	minPause     = 10 * time.Second
	maxRefresh   = time.Hour
	fetchTimeout = 5 * time.Second
	// maxAge is how long keys outlast their source. One of them may have been withdrawn since.
	maxAge = 24 * time.Hour
)

// keySet keeps a JWKS current.
type keySet struct {
	source  string
	remote  bool
	refresh time.Duration
	logger  *slog.Logger
	now     func() time.Time

	held      atomic.Pointer[heldKeys]
	withdrawn atomic.Bool
	// fetching guards tried and failed. Whoever waits for it then shares the result.
	fetching sync.Mutex
	tried    time.Time
	failed   bool
}

type heldKeys struct {
	signers []*signer
	fetched time.Time
}

func newKeySet(cfg Config) (*keySet, error) {
	k := &keySet{
		source: cfg.JWKS, remote: strings.Contains(cfg.JWKS, "://"), refresh: cmp.Or(cfg.JWKSRefresh, defaultRefresh),
		logger: cfg.Logger, now: cfg.Now,
	}
	k.held.Store(&heldKeys{})
	if k.refresh < minPause || k.refresh > maxRefresh {
		return nil, fmt.Errorf("the JWKS can be refreshed every %v to %v", minPause, maxRefresh)
	}
	if k.remote {
		if u, err := url.Parse(k.source); err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !httpx.IsLoopback(u.Host)) {
			return nil, errors.New("the URL of a JWKS starts with https://, unless it is on loopback")
		}
		return k, nil
	}
	signers, err := k.readFile()
	if err == nil && len(signers) == 0 {
		err = fmt.Errorf("%s has no key for signatures: use RSA of %d bits or more, ECDSA or Ed25519", k.source, minRSABits)
	}
	if err != nil {
		return nil, fmt.Errorf("JWKS: %w", err)
	}
	k.held.Store(&heldKeys{signers, k.now()})
	return k, nil
}

// inherit keeps connections up through a reload, until the next fetch.
func (k *keySet) inherit(previous *keySet) {
	if k.remote && previous != nil && previous.source == k.source {
		k.held.Store(previous.held.Load())
	}
}

func (k *keySet) has(basis digest) bool {
	return slices.ContainsFunc(k.held.Load().signers, func(s *signer) bool { return s.digest == basis })
}

func (k *keySet) find(ctx context.Context, id, algorithm string) (*signer, error) {
	if s := k.held.Load().find(id, algorithm); s != nil {
		return s, nil
	}
	// A caller that hangs up must not waste the fetch that others wait for.
	failed := k.update(context.WithoutCancel(ctx), minPause)
	if s := k.held.Load().find(id, algorithm); s != nil {
		return s, nil
	}
	if failed {
		return nil, ErrUnavailable
	}
	return nil, errForged
}

// find lets a token name no key where only one could have signed it.
func (h *heldKeys) find(id, algorithm string) (found *signer) {
	for _, s := range h.signers {
		if s.takes(algorithm) && (id == "" || id == s.id) {
			if found != nil && found.digest != s.digest {
				return nil
			}
			found = s
		}
	}
	return found
}

func (k *keySet) maintain(ctx context.Context) (withdrawn bool) {
	k.update(ctx, k.refresh)
	return k.withdrawn.Swap(false)
}

// update fetches the keys unless that was tried within pause, and reports whether the
// last try failed.
func (k *keySet) update(ctx context.Context, pause time.Duration) (failed bool) {
	k.fetching.Lock()
	defer k.fetching.Unlock()
	if since := k.now().Sub(k.tried); since < minPause || since < pause && !k.failed {
		return k.failed
	}
	signers, err := k.fetch(ctx)
	old := k.held.Load()
	k.tried = k.now()
	k.failed = err != nil
	if k.failed {
		if ctx.Err() == nil {
			k.logger.Warn("the JWKS could not be read", "cause", err)
		}
		if k.tried.Sub(old.fetched) < maxAge {
			return true
		}
	}
	k.held.Store(&heldKeys{signers, k.tried})
	if slices.ContainsFunc(old.signers, func(s *signer) bool { return !k.has(s.digest) }) {
		k.withdrawn.Store(true)
	}
	return k.failed
}

// fetcher follows no redirect, which could lead away from TLS or to another host.
var fetcher = &http.Client{Timeout: fetchTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (k *keySet) fetch(ctx context.Context) ([]*signer, error) {
	if !k.remote {
		return k.readFile()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, k.source, nil)
	if err != nil {
		return nil, errors.Unwrap(err) // The URL may hold a secret.
	}
	response, err := fetcher.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("its URL answers %d", response.StatusCode)
	}
	return readSigners(response.Body)
}

func (k *keySet) readFile() ([]*signer, error) {
	file, err := os.Open(k.source)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readSigners(file)
}
