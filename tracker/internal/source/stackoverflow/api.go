package stackoverflow

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/internal/httpretry"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// maxIDs is the most that one request takes, and the most items on a page.
const maxIDs = 100

// method is a route of the API, which is what a backoff applies to.
type method string

const (
	questionsByID      method = "/questions/{ids}"
	answersByID        method = "/answers/{ids}"
	answersToQuestions method = "/questions/{ids}/answers"
	commentsOnPosts    method = "/posts/{ids}/comments"
)

type api struct {
	root, key string
	http      *http.Client
	limits    *limits
}

func newAPI(valid Config, logger *slog.Logger, registry prometheus.Registerer, options []resilient.Option) *api {
	base, _ := source.ParseBase(valid.URL)
	key, _ := source.CleanSecret(valid.Key)
	options = append([]resilient.Option{resilient.Reclassify(realStatus)}, options...)
	policy := valid.HTTP.NeverRetrying(http.StatusTooManyRequests)
	return &api{
		root: strings.TrimSuffix(base.String(), "/2.3") + "/2.3", key: key,
		http:   resilient.NewClient(string(link.StackOverflow), policy, logger, registry, options...),
		limits: newLimits(valid, logger, registry),
	}
}

func (a *api) call(ctx context.Context, m method, site string, ids []int64, query url.Values) (*wrapper, error) {
	request, err := a.request(ctx, m, site, ids, query)
	if err != nil {
		return nil, err
	}
	if err := a.limits.enter(ctx, m); err != nil {
		return nil, err
	}
	response, err := a.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	reply, unreadable := parseWrapper(body)
	reply.date = httpretry.Date(response.Header)
	a.limits.observe(m, &reply)
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests:
		return nil, a.limits.throttled(reply.ErrorMessage, response.Header)
	case reply.ErrorID != 0:
		return nil, fmt.Errorf("the API's error %d, %s", reply.ErrorID, source.Quoted(reply.ErrorName+": "+reply.ErrorMessage, a.key))
	case status != http.StatusOK:
		return nil, fmt.Errorf("the API answered with status %d", status)
	case unreadable != nil:
		return nil, fmt.Errorf("the API's reply is unreadable: %w", unreadable)
	}
	return &reply, nil
}

func (a *api) request(ctx context.Context, m method, site string, ids []int64, query url.Values) (*http.Request, error) {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.FormatInt(id, 10)
	}
	query.Set("site", strings.TrimSuffix(site, ".com"))
	query.Set("pagesize", strconv.Itoa(maxIDs))
	if a.key != "" {
		query.Set("key", a.key)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.root+strings.Replace(string(m), "{ids}", strings.Join(texts, ";"), 1), nil)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("User-Agent", source.UserAgent)
	return request, nil
}
