package node_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/cmd/internal/node"
)

// expectReply makes a request, written as "METHOD URL BODY", with headers in pairs. It checks
// the status, and returns the body.
func expectReply(t *testing.T, status int, request string, headers ...string) string {
	t.Helper()
	words := append(strings.SplitN(request, " ", 3), "")
	r, err := http.NewRequestWithContext(bounded(t), words[0], words[1], strings.NewReader(words[2]))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != status {
		t.Errorf("%s %v gives %d, want %d: %.300s", request, headers, response.StatusCode, status, body)
	}
	return string(body)
}

func TestAGatewayWithNoAuthAnswersOnlyUnderItsOwnNames(t *testing.T) {
	t.Parallel()
	acme, _ := scripted(t, "acme")
	cfg := configFor(t, acme)
	cfg.AllowedHosts = []string{"odds.example.com"}
	file := cfg
	cfg.Reread = func() (node.Config, error) { return file, nil }
	n := start(t, cfg)
	for _, route := range []string{"/", "/v1/access", "/v1/stream"} {
		expectReply(t, http.StatusForbidden, "HEAD "+n.URL()+route, "Host", "other.example:7410", "Origin", "http://other.example:7410")
	}
	for _, host := range []string{"localhost:7410", "[::1]:7410", "Odds.Example.com:443"} {
		expectReply(t, http.StatusOK, "GET "+n.URL()+"/v1/access", "Host", host)
	}
	file.Auth.Keys = []node.Key{{Name: "ann", Key: annKey}}
	_, err := n.Reload(t.Context(), "ann")
	must(t, err)
	expectReply(t, http.StatusOK, "GET "+n.URL()+"/v1/access", "Host", "other.example", "X-API-Key", annKey)
}

func TestAdminRoutesRefuseUnknownParameters(t *testing.T) {
	t.Parallel()
	acme, _ := scripted(t, "acme")
	ops := start(t, configFor(t, acme)).OpsURL()
	for route, want := range map[string]string{
		"/admin/holds?markets=acme:m1": `is \"market\"`, "/admin/audit?limt=1": `is \"limit\"`,
		"/admin/status?feed=acme": "none is taken", "/readyz?verbose": "none is taken", "/?feed=acme": "none is taken",
	} {
		if body := expectReply(t, http.StatusBadRequest, "GET "+ops+route); !strings.Contains(body, want) {
			t.Errorf("%s gives %s", route, body)
		}
	}
	for _, route := range []string{"/admin/events?limit=1&_=1", "/admin/trends?after=0", "/metrics?name[]=oddspine_go_info"} {
		expectReply(t, http.StatusOK, "GET "+ops+route)
	}
}

func TestTheAuditListHasRefusalsAndAlwaysAName(t *testing.T) {
	t.Parallel()
	acme, _ := scripted(t, "acme")
	cfg := configFor(t, acme)
	cfg.Admin.Token = annKey
	cfg.Reread = func() (node.Config, error) { return node.Config{}, errors.New("a mistake on line 3") }
	routes := start(t, cfg).OpsURL() + "/admin/"
	right := []string{"Authorization", "Bearer " + annKey}

	expectReply(t, http.StatusConflict, "POST "+routes+`reload {"by":"ann"}`, right...)
	expectReply(t, http.StatusOK, "POST "+routes+`map/reject {"source":"acme:1","target":"zenith:1"}`, right...)
	expectReply(t, http.StatusOK, "POST "+routes+"map/import source,target,ruling\nacme:2,zenith:2,no\n", right...)
	expectReply(t, http.StatusNotFound, "POST "+routes+`map/unlink {"source":"acme:3"}`, right...)
	list := expectReply(t, http.StatusOK, "GET "+routes+"audit", right...)
	if !strings.Contains(list, `line 3","action":"reload"`) || strings.Count(list, `"by":"127.0.0.1","command"`) != 3 {
		t.Fatalf("the audit list is %s", list)
	}

	expectReply(t, http.StatusUnauthorized, "GET "+routes+"status", "Authorization", "Bearer "+bobKey)
	for !strings.Contains(list, `"action":"wrong token"`) && !t.Failed() {
		list = expectReply(t, http.StatusOK, "GET "+routes+"audit", right...)
	}
	if strings.Contains(list, bobKey) {
		t.Error("the wrong token is on the audit list")
	}
}

func TestATokenGetsNoHistoryFromWhenAMarketHadAnotherSport(t *testing.T) {
	t.Parallel()
	acme, accept := scripted(t, "acme")
	cfg := configFor(t, acme)
	cfg.Auth.Keys = []node.Key{{Name: "ann", Key: annKey, Sports: []string{"tennis"}}, {Name: "bob", Key: bobKey}}
	n := start(t, cfg)
	provider := accept()
	const snapshot = `{"type":"snapshot","seq":%d,"markets":[{"id":"m1","event":{"id":"e1","sport":%q},"selections":[{"id":%q,"price":%s}]}]}` + "\n"
	fmt.Fprintf(provider, snapshot, 1, "soccer", "leeds", "7.77")
	fmt.Fprintf(provider, snapshot, 2, "tennis", "seed", "1.55")
	follow(t, http.DefaultClient, n, annKey)("1.55")

	request := "GET " + n.URL() + "/v1/markets/acme:m1/history"
	limited := expectReply(t, http.StatusOK, request, "X-API-Key", annKey)
	if !strings.Contains(limited, "1.55") || strings.Contains(limited, "7.77") || strings.Contains(limited, "leeds") {
		t.Errorf("a token for tennis gets %s", limited)
	}
	if whole := expectReply(t, http.StatusOK, request, "X-API-Key", bobKey); !strings.Contains(whole, "7.77") {
		t.Errorf("a token with no limits gets %s", whole)
	}
}
