package tg

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	secret = "very_secret-indeed"
	token  = "42:" + secret
)

func TestNoErrorHoldsTheToken(t *testing.T) {
	t.Setenv(TokenVariable, token)
	for name, answer := range map[string]http.HandlerFunc{
		"a dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"a page that quotes the path": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no upstream for "+url.QueryEscape(r.URL.Path), http.StatusBadGateway)
		},
		"a refusal that quotes it": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"ok":false,"error_code":400,"description":%q}`, r.URL.Path)
		},
		"a broken redirect": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", r.URL.Path+"%zz")
			w.WriteHeader(http.StatusFound)
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(answer)
			defer server.Close()
			cfg := Defaults()
			cfg.URL = server.URL
			cfg.Retry.Attempts = 1
			client, err := New(cfg, slog.New(slog.DiscardHandler), nil)
			if err != nil {
				t.Fatal(err)
			}
			_, introducing := client.Introduce(t.Context())
			_, polling := client.Updates(t.Context(), 0)
			for _, err := range []error{introducing, polling, client.SetCommands(t.Context(), "", nil), client.Send(t.Context(), 1, Message{Text: "hi"})} {
				if err == nil || strings.Contains(fmt.Sprintf("%v %#v", err, err), secret) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestPollingTellsARevokedTokenFromAnOutage(t *testing.T) {
	t.Setenv(TokenVariable, token)
	for status, want := range map[int]Cause{http.StatusUnauthorized: Unauthorized, http.StatusBadGateway: Failed} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"ok":false,"error_code":%d,"description":%q}`, status, http.StatusText(status))
		}))
		t.Cleanup(server.Close)
		cfg := Defaults()
		cfg.URL = server.URL
		cfg.Retry.Attempts = 1
		client, err := New(cfg, slog.New(slog.DiscardHandler), nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := client.Updates(t.Context(), 0); err == nil || CauseOf(err) != want {
			t.Errorf("status %d: want the cause %q, got %v", status, want, err)
		}
	}
}

func TestATokenFileReadsHoweverItWasSaved(t *testing.T) {
	t.Setenv(TokenVariable, "1:from-the-environment")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(token+"\r\n", ""), "\x00") + "\x00"
	for _, saved := range []string{token, token + "\n", "\ufeff" + token + "\r\n", utf16} {
		cfg := Config{TokenFile: filepath.Join(t.TempDir(), "token")}
		if err := os.WriteFile(cfg.TokenFile, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := cfg.token(slog.New(slog.DiscardHandler)); got != token {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestAMissingTokenNamesBothPlaces(t *testing.T) {
	t.Setenv(TokenVariable, "")
	_, err := Config{}.token(slog.New(slog.DiscardHandler))
	if err == nil || !strings.Contains(err.Error(), "token-file") || !strings.Contains(err.Error(), TokenVariable) {
		t.Errorf("got %v", err)
	}
}
