package apitest

import (
	"bytes"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/gateway"
)

// served returns the documents of a gateway that needs a token, and has loaded nothing.
func served(t *testing.T) *documents {
	server := httptest.NewServer(must(gateway.New(gateway.Config{NATS: new(nats.Conn), Shards: []string{"main"}, Auth: &access})))
	t.Cleanup(server.Close)
	return load(t, server.URL)
}

func TestTheDocumentsAndTheirExamplesAreValid(t *testing.T) {
	t.Parallel()
	d, n := served(t), 0
	if err := d.api.Validate(t.Context()); err != nil {
		t.Error(err)
	}
	for place, example := range d.examples {
		if n++; d.judge(place, example) != nil {
			t.Error(d.judge(place, example))
		}
	}
	if n < 40 {
		t.Errorf("only %d examples were found", n)
	}
}

// Each object in an example gets a field more, in turn.
func TestAFieldThatIsNotDocumentedFails(t *testing.T) {
	t.Parallel()
	d := served(t)
	for place, example := range d.examples {
		var spoil func(value)
		spoil = func(v value) {
			list, _ := v.([]value)
			if o, ok := v.(object); ok {
				list = slices.Collect(maps.Values(o))
				if o["extra"] = true; d.judge(place, example) == nil {
					t.Errorf("%s takes %v", place, example)
				}
				delete(o, "extra")
			}
			for _, member := range list {
				spoil(member)
			}
		}
		spoil(example)
	}
}

// A ServeMux does not list its routes, so they are read from the source.
func TestTheRoutesAreThoseDocumented(t *testing.T) {
	t.Parallel()
	// The route of a market serves its history too, and that of an event its lines.
	registered := map[string]bool{"GET /v1/markets/{id}/history": true, "GET /v1/events/{id}/lines": true}
	registration := regexp.MustCompile(`(?i:mux)\.Handle(?:Func)?\(([^,]*),`)
	for _, file := range must(filepath.Glob("../../../distribution/gateway/*.go")) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		for _, match := range registration.FindAllSubmatch(must(os.ReadFile(file)), -1) {
			registered[strings.NewReplacer("{$}", "", "...", "").Replace(string(bytes.Trim(match[1], `"`)))] = true
		}
	}
	for route, item := range served(t).api.Paths.Map() {
		for method := range item.Operations() {
			if !registered[method+" "+route] {
				t.Errorf("%s %s is documented, but not registered", method, route)
			}
			delete(registered, method+" "+route)
		}
	}
	for pattern := range registered {
		t.Errorf("%s is registered, but not documented", pattern)
	}
}
