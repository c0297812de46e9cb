package scrapper

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/api/endpoint"
	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/store/postgres"
)

// contract makes requests, and checks every reply against the OpenAPI file.
type contract struct {
	t         *testing.T
	url       string
	router    routers.Router
	succeeded map[string]bool
}

func newContract(t *testing.T, url string) (contract, *openapi3.T) {
	spec, err := openapi3.NewLoader().LoadFromData(scrapperapi.Spec)
	must(t, err)
	router, err := legacy.NewRouter(spec)
	must(t, err)
	return contract{t, url, router, map[string]bool{}}, spec
}

// expect takes a request such as "GET /links", and part of the reply's body.
func (c contract) expect(request, chat, body string, status int, part string) {
	c.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	must(c.t, err)
	if status != http.StatusUnauthorized {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	if chat != "" {
		r.Header.Set("Tg-Chat-Id", chat)
	}
	response, err := http.DefaultClient.Do(r)
	must(c.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	must(c.t, err)
	if response.StatusCode != status || !strings.Contains(string(reply), part) || part == "" && len(reply) > 0 {
		c.t.Errorf("%s %.100s: got %d %s\nwant %d %s", request, body, response.StatusCode, reply, status, part)
	}
	route, params, err := c.router.FindRoute(r)
	must(c.t, err)
	must(c.t, openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, Route: route, PathParams: params},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(reply)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}))
	if status == http.StatusOK {
		c.succeeded[route.Operation.OperationID] = true
	}
}

const (
	repo     = `"https://github.com/golang/go"`
	question = `"https://stackoverflow.com/questions/11"`
)

func TestEveryRouteKeepsTheContract(t *testing.T) {
	eachAccess(t, func(t *testing.T, cfg Config) {
		c, spec := newContract(t, start(t, cfg, nil, nil).url)
		c.expect("POST /tg-chat/-5", "", "", 200, "")
		c.expect("POST /tg-chat/-5", "", "", 200, "")
		c.expect("GET /links", "-5", "", 200, `{"links":[],"size":0}`)
		c.expect("GET /tags", "-5", "", 200, `{"tags":[]}`)
		c.expect("POST /links", "-5", `{"link":"https://GitHub.com/golang/go/","tags":["#Work"],"filters":["USER:bot"]}`,
			200, `{"filters":["user:bot"],"id":1,"tags":["work"],"url":`+repo+`}`)
		c.expect("POST /links", "-5", `{"link":`+repo+`}`, 400, `"link_already_tracked"`)
		c.expect("POST /links", "-5", `{"link":`+question+`,"tags":null}`, 200, `{"filters":[],"id":2,"tags":[],`)
		c.expect("PUT /links", "-5", `{"link":`+repo+`,"tags":["go"]}`, 200, `{"filters":[],"id":1,"tags":["go"],`)
		c.expect("POST /tags", "-5", `{"link":`+question+`,"tag":"Go"}`, 200, "")
		c.expect("POST /tags", "-5", `{"link":`+question+`,"tag":"ask"}`, 200, "")
		c.expect("PATCH /tags", "-5", `{"from":"go","to":"язык"}`, 200, "")
		c.expect("GET /tags", "-5", "", 200, `[{"count":1,"name":"ask"},{"count":2,"name":"язык"}]`)
		c.expect("GET /links?tag=ASK", "-5", "", 200, question+`}],"size":1}`)
		c.expect("DELETE /tags", "-5", `{"link":`+repo+`,"tag":"язык"}`, 200, "")
		c.expect("DELETE /tags", "-5", `{"tag":"ask"}`, 200, "")
		c.expect("GET /tags", "-5", "", 200, `[{"count":1,"name":"язык"}]`)

		const digest = `{"digestTime":"09:30","language":"ru","mode":"digest","timeZone":"Europe/Moscow"}`
		c.expect("GET /tg-chat/-5/settings", "", "", 200, `{"mode":"instant"}`)
		c.expect("PUT /tg-chat/-5/settings", "", digest, 200, digest)
		c.expect("POST /tg-chat/-5/move", "", `{"to":-1005}`, 200, "")
		c.expect("GET /tg-chat/-1005/settings", "", "", 200, digest)
		c.expect("DELETE /links", "-1005", `{"link":"https://stackoverflow.com/q/11"}`, 200, question)
		c.expect("GET /links", "-1005", "", 200, `"size":1`)
		c.expect("DELETE /tg-chat/-1005", "", "", 200, "")

		for _, path := range spec.Paths.Map() {
			for _, operation := range path.Operations() {
				if !c.succeeded[operation.OperationID] {
					t.Errorf("%s was not tried", operation.OperationID)
				}
			}
		}
	})
}

func TestEveryRefusalKeepsTheContract(t *testing.T) {
	cfg := migrated(t, postgres.SQL)
	cfg.Database.MaxLinksPerChat, cfg.API.MaxBody = 1, 4096
	i := start(t, cfg, nil, nil)
	c, _ := newContract(t, i.url)
	var tags []string
	for n := range link.MaxTags {
		tags = append(tags, fmt.Sprintf(`"t%d"`, n))
	}
	c.expect("POST /tg-chat/1", "", "", 200, "")
	c.expect("POST /links", "1", `{"link":`+repo+`,"tags":[`+strings.Join(tags, ",")+`]}`, 200, repo)

	c.expect("GET /links", "1", "", 401, `"unauthorized"`)
	c.expect("GET /links", "", "", 400, "Tg-Chat-Id")
	c.expect("GET /links", "one", "", 400, "Tg-Chat-Id")
	c.expect("GET /links", "2", "", 400, `"chat_not_found"`)
	c.expect("GET /links?tag=%00", "1", "", 400, `"bad_tag"`)
	c.expect("POST /tg-chat/0", "", "", 400, `"bad_request"`)
	c.expect("POST /tg-chat/99999999999999999999", "", "", 400, `"bad_request"`)
	c.expect("DELETE /tg-chat/2", "", "", 404, `"chat_not_found"`)
	c.expect("POST /tg-chat/1/move", "", `{}`, 400, "to: give")
	c.expect("POST /tg-chat/2/move", "", `{"to":3}`, 404, `"chat_not_found"`)
	c.expect("POST /links", "2", `{"link":`+repo+`}`, 400, `"chat_not_found"`)
	c.expect("POST /links", "1", `{"url":`+repo+`}`, 400, "link: give")
	c.expect("POST /links", "1", `{"link":7}`, 400, `"bad_request"`)
	c.expect("POST /links", "1", strings.Repeat(" ", 4097), 413, `"too_large"`)
	c.expect("POST /links", "1", `{"link":"http://127.0.0.1:2/page"}`, 400, `"unsupported_link"`)
	c.expect("POST /links", "1", `{"link":`+question+`,"tags":["two words"]}`, 400, `"bad_tag"`)
	c.expect("POST /links", "1", `{"link":`+question+`,"filters":["colour:red"]}`, 400, `"bad_filter"`)
	c.expect("POST /links", "1", `{"link":`+question+`}`, 400, `"too_many_links"`)
	c.expect("PUT /links", "1", `{"link":`+question+`}`, 404, `"link_not_found"`)
	c.expect("DELETE /links", "1", `{"link":"nonsense\u0000"}`, 404, `"link_not_found"`)
	c.expect("POST /tags", "1", `{"link":`+repo+`,"tag":"more"}`, 400, `"too_many_tags"`)
	c.expect("POST /tags", "1", `{"tag":"more"}`, 400, "link: give")
	c.expect("PATCH /tags", "1", `{"from":"t1"}`, 400, "to: give a tag")
	c.expect("DELETE /tags", "1", `{"tag":"none"}`, 404, `"tag_not_found"`)
	c.expect("PUT /tg-chat/1/settings", "", `{}`, 400, "mode:")
	c.expect("PUT /tg-chat/1/settings", "", `{"mode":"digest","digestTime":"24:00"}`, 400, "digestTime:")
	c.expect("PUT /tg-chat/1/settings", "", `{"mode":"digest","timeZone":"Mars/Olympus"}`, 400, "timeZone:")
	c.expect("PUT /tg-chat/1/settings", "", `{"mode":"digest","timeZone":"Local"}`, 400, "timeZone:")
	c.expect("PUT /tg-chat/1/settings", "", `{"mode":"digest","language":"r\u0000"}`, 400, "language:")

	execute(t, cfg, "DROP TABLE subscriptions")
	c.expect("GET /links", "1", "", 503, `"internal"`)
	eventually(t, "the failure is counted", func() bool { return i.metric("http_requests_total", "GET /links", "5xx") == 1 })
}

func TestANewLinkIsPolledAndItsNewsSentWithoutWaiting(t *testing.T) {
	cfg := migrated(t, postgres.SQL)
	cfg.Scheduler.Idle, cfg.Outbox.Idle = config.Duration(time.Hour), config.Duration(time.Hour)
	var got inbox
	i := start(t, cfg, sources{link.GitHub: fake{1, counting(1)}}, got.accept)
	client := scrapperapi.Client{Endpoint: endpoint.Endpoint{URL: i.url, Token: token, HTTP: http.DefaultClient}}
	registered, err := client.RegisterChat(t.Context(), 1)
	must(t, err)
	defer registered.Body.Close()
	added, err := client.AddLink(t.Context(), &scrapperapi.AddLinkParams{TgChatID: 1}, scrapperapi.AddLinkRequest{Link: strings.Trim(repo, `"`)})
	must(t, err)
	defer added.Body.Close()
	got.await(t, 1)
}
