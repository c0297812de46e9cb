package uof

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
)

type connection struct {
	cfg                    adapter.Config
	broker                 link.Target
	token, language, quota string
	// producers is empty for all that are active.
	producers []string
	// node is 0 for an instance that is alone on its token.
	node             int
	alive, pace, ttl time.Duration
	// replay is set for the replay server, which has no recoveries.
	replay bool

	controlAPI, namesAPI                   *rest.Client
	recoveries, names, liveNames, receipts adapter.Inbox
	// marks numbers those of all links, so that a late receipt is not taken for a new one.
	marks int64
}

// session is one link.
type session struct {
	*connection
	sink        feed.Sink
	intake      *intake
	virtualHost string
	// report is what the API's first answers have to tell operators.
	report feed.Report
	// list is the API's list of producers, and folders has the paths of those followed.
	list    []byte
	folders map[string]string
}

// Ask implements feed.Connection. The engine's own requests are not needed, since the
// decoder knows of each fault and asks when the quota allows.
func (c *connection) Ask(r feed.Request) {
	switch r.Topic {
	case askRecovery:
		c.recoveries.Ask(r)
	case askNames:
		c.names.Ask(r)
	case askLiveNames:
		c.liveNames.Ask(r)
	case askReceipt:
		c.receipts.Ask(r)
	}
}

// Run implements feed.Connection.
func (c *connection) Run(ctx context.Context, sink feed.Sink) error {
	defer c.controlAPI.Close()
	defer c.namesAPI.Close()
	attempt := func(ctx context.Context, up func()) error { return (&session{connection: c, sink: sink}).run(ctx, up) }
	return link.Reconnect(ctx, c.cfg.Logger, attempt, func(cause string) { sink.Down("", cause) })
}

func (s *session) run(ctx context.Context, up func()) error {
	if err := s.discover(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	queue, err := s.subscribe(ctx)
	if err != nil {
		return err
	}
	if err := s.announce(); err != nil {
		return err
	}
	up()
	s.intake = newIntake(s.deliver, &s.marks)
	defer s.intake.close()
	for producer := range s.folders {
		if !s.replay {
			s.intake.expect(producer, 0)
		}
	}
	group.Go(func() error { return s.consume(ctx, queue) })
	group.Go(func() error { return s.intake.run(ctx, &s.receipts) })
	group.Go(func() error { return s.requestRecoveries(ctx) })
	group.Go(func() error { return s.fetchDescriptions(ctx) })
	group.Go(func() error { return s.fetchNames(ctx, &s.liveNames, s.readLiveSchedule) })
	group.Go(func() error { return s.fetchNames(ctx, &s.names, s.readPrematchSchedule) })
	return group.Wait()
}

// announce tells the engine of the streams, and the decoder of its settings.
func (s *session) announce() error {
	streams := slices.Sorted(maps.Keys(s.folders))
	for _, stream := range streams {
		s.sink.Up(stream)
	}
	settings := url.Values{
		"producer": streams, "quota": {s.quota},
		"alive_ms": {fmt.Sprint(s.alive.Milliseconds())}, "pace_ms": {fmt.Sprint(s.pace.Milliseconds())},
	}
	if s.replay {
		settings.Set("replay", "1")
		s.report.State("environment", "replay: these are past matches")
	}
	if err := s.deliver(&feed.Payload{Topic: topicLink + "?" + settings.Encode(), Data: s.list}); err != nil {
		return err
	}
	if !s.report.IsZero() {
		if err := s.deliver(s.report.Payload()); err != nil {
			return err
		}
	}
	return s.decline(s.recoveries.Take())
}

func (s *session) omit(cause, example string) error {
	var report feed.Report
	report.Omit(cause, example)
	return s.deliver(report.Payload())
}

func (s *session) deliver(p *feed.Payload) error {
	if err := s.sink.Deliver(p); err != nil {
		return fmt.Errorf("dropped the link: %w", err)
	}
	return nil
}

func (c *connection) request(path ...string) rest.Request {
	return rest.Request{Path: path, Header: http.Header{"X-Access-Token": {c.token}}}
}

func (s *session) discover(ctx context.Context) error {
	_, identity, err := s.introduce(ctx, "users", "whoami.xml")
	if err != nil {
		return err
	}
	if s.virtualHost = identity.VirtualHost; s.virtualHost == "" {
		return errors.New("whoami.xml names no virtual host: check api_url")
	}
	if identity.ExpiresAt != "" {
		s.report.State("token_expires", identity.ExpiresAt)
	}
	list, offered, err := s.introduce(ctx, "descriptions", "producers.xml")
	if err != nil {
		return err
	}
	s.list = list
	return s.choose(offered.Producers)
}

// introduce makes a call that no link can do without.
func (s *session) introduce(ctx context.Context, path ...string) ([]byte, *reply, error) {
	answer, err := s.controlAPI.Do(ctx, s.request(path...))
	if err != nil {
		return nil, nil, err
	}
	switch err := answer.Err(); {
	case answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden:
		return nil, nil, link.Permanent(fmt.Errorf(
			"the access_token was refused: check it, the environment, and that this address is on the account's allow-list (%w)", err))
	case answer.Status == http.StatusNotFound:
		return nil, nil, fmt.Errorf("%w: check api_url, which ends in /v1", err)
	case err != nil:
		return nil, nil, link.Later(err, answer.RetryAfter())
	}
	parsed, err := parseReply(answer.Body)
	return answer.Body, parsed, err
}

// choose picks the producers to follow. Of the URL that each has, only the last part is
// used, so that the token goes to no host but the configured one.
func (s *session) choose(offered []offer) error {
	active := map[string]string{}
	for _, o := range offered {
		if o.Active && len(active) < maxProducers {
			active[streamOf(o.ID)] = path.Base(o.APIURL)
		}
	}
	if len(active) == 0 {
		return errors.New("the account has no active producer")
	}
	s.folders = maps.Clone(active)
	maps.DeleteFunc(s.folders, func(id, _ string) bool { return len(s.producers) > 0 && !slices.Contains(s.producers, id) })
	for _, id := range s.producers {
		if active[id] != "" {
			continue
		}
		problem := fmt.Sprintf("producers: the account has no active producer %s, only %s", id, strings.Join(slices.Sorted(maps.Keys(active)), ", "))
		if len(s.folders) == 0 {
			return link.Permanent(errors.New(problem))
		}
		s.report.Omit(unavailableProducer, problem)
	}
	return nil
}
