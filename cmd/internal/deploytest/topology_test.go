package deploytest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/internal/testenv"
)

// topology runs Compose's services as plain processes, each HOST:PORT at a loopback port of its own.
type topology struct {
	t        *testing.T
	services map[string]service
	ports    map[string]string
	kill     map[string]func()
}

func (p *topology) address(host, port string) string {
	if p.ports[host+port] == "" {
		p.ports[host+port] = testenv.Port(p.t)
	}
	return "127.0.0.1:" + p.ports[host+port]
}

var hostAndPort = regexp.MustCompile(`[\w.-]*:\d{4}\b`)

// within translates the addresses in a text of the named service's.
func (p *topology) within(name string) func(string) string {
	return func(text string) string {
		return hostAndPort.ReplaceAllStringFunc(strings.ReplaceAll(text, "interval: 5s", "interval: 1s"), func(address string) string {
			host, port, _ := strings.Cut(address, ":")
			if host == "0.0.0.0" || host == "127.0.0.1" {
				host = name
			} else if _, known := p.services[host]; !known {
				p.t.Fatalf("%s names %s, which is no service", name, address)
			}
			return p.address(host, port)
		})
	}
}

// exec is docker compose exec.
func (p *topology) exec(name string, argv ...string) error {
	_, err := output(container{argv: argv, env: p.services[name].container(p.t).env}.command(p.t, p.within(name)))
	return err
}

// up starts services together, and waits for their own health checks.
func (p *topology) up(names ...string) {
	for _, name := range names {
		for needed := range p.services[name].DependsOn {
			if p.kill[needed] == nil {
				p.t.Fatalf("%s depends on %s", name, needed)
			}
		}
		p.kill[name] = launch(p.t, name, p.services[name].container(p.t).command(p.t, p.within(name)))
	}
	for _, name := range names {
		if test := p.services[name].Healthcheck.Test; len(test) > 0 {
			await(p.t, name+" to be healthy", func() (err error) {
				if test[1] != "wget" {
					return p.exec(name, test[1:]...)
				}
				_, err = get(p.within(name)(test[len(test)-1]))
				return err
			})
		}
	}
}

func get(address string) ([]byte, error) {
	response, err := (&http.Client{Timeout: 10 * time.Second}).Get(address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.300s", response.Status, body)
	}
	return body, err
}

// series waits until a query has a number of results.
func (p *topology) series(want int, query string) {
	p.t.Helper()
	await(p.t, fmt.Sprintf("%d of %s", want, query), func() error {
		body, err := get("http://" + p.address("prometheus", "9090") + "/api/v1/query?query=" + url.QueryEscape(query))
		var reply struct {
			Data struct{ Result []struct{} }
		}
		if err != nil || json.Unmarshal(body, &reply) != nil || len(reply.Data.Result) != want {
			return errors.Join(err, errors.New(string(body)))
		}
		return nil
	})
}

// quiet waits until no alert's condition holds for the processes other than the leader, or for the shard.
func (p *topology) quiet(leader string) {
	p.t.Helper()
	var file struct {
		Groups []struct{ Rules []struct{ Expr string } }
	}
	must(p.t, yaml.Unmarshal([]byte(read(p.t, checkout, "deploy/monitoring/alerts.yml")), &file))
	p.series(4, `up == 1`)
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			// Those with a range would remember a slow moment of the machine's, or the takeover.
			if !strings.Contains(rule.Expr, "[") {
				p.series(0, fmt.Sprintf(`(%s) unless on (instance) up{instance=%q}`, rule.Expr, p.address(leader, "7411")))
			}
		}
	}
}

func (p *topology) wantPrices(gateway string) {
	p.t.Helper()
	const here = "--url=http://127.0.0.1:7410"
	await(p.t, "a bet at "+gateway, func() error { return p.exec(gateway, "oddspine", "check", here, "acme:m1", "h", "--policy=any") })
	must(p.t, p.exec(gateway, "oddspine", "watch", here, "--sources", "--count=30")) // There are 20 markets, so some have moved.
}

func TestTheComposeServicesMakeAClusterThatOutlivesItsWriter(t *testing.T) {
	begin(t)
	const ops = "--ops=http://127.0.0.1:7411"
	services, err := loadCompose(t, copyFiles(t), composeFile)
	must(t, err)
	p := &topology{t, services, map[string]string{}, map[string]func(){}}
	p.up("prometheus", "nats-1", "nats-2", "nats-3", "provider")
	p.up("writer")
	p.up("standby", "gateway-1", "gateway-2")
	p.wantPrices("gateway-1")
	p.wantLoginsLimited()
	await(t, "the gateways to agree", func() error { return p.exec("writer", "oddspine", "reconcile", ops) })
	p.series(1, `oddspine_writer_stands_by == 1`)
	p.quiet("writer")

	// The writer that hands off comes back as a standby, with a store that has led.
	must(t, p.exec("writer", "oddspine", "handoff", ops, "--shard=main"))
	p.wantPrices("gateway-2")
	p.series(1, fmt.Sprintf(`oddspine_writer_stands_by{instance=%q} == 1`, p.address("writer", "7411")))
	p.series(1, `ALERTS{alertname="OddspineTakeover"}`)
	p.quiet("standby")

	p.kill["standby"]()
	p.wantPrices("gateway-1")
	p.series(1, `ALERTS{alertname="OddspineStandbyGone"}`)
}

func (p *topology) wantLoginsLimited() {
	address := p.address("nats-1", "4222")
	if _, err := nats.Connect(address, nats.Timeout(waitTimeout)); !errors.Is(err, nats.ErrAuthorization) {
		p.t.Errorf("with no password: %v", err)
	}
	conn, err := nats.Connect(address, nats.Timeout(waitTimeout), nats.UserInfo("gateway", p.services["gateway-1"].Environment["NATS_PASSWORD"]),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	must(p.t, err)
	defer conn.Close()
	for _, subject := range []string{"oddspine.log.main.record", "oddspine.ask.main.order", "$JS.API.STREAM.PURGE.ODDSPINE_LOG_main"} {
		must(p.t, errors.Join(conn.Publish(subject, nil), conn.Flush()))
		if err := conn.LastError(); !errors.Is(err, nats.ErrPermissionViolation) || !strings.Contains(err.Error(), subject) {
			p.t.Errorf("a gateway's login may publish to %s: %v", subject, err)
		}
	}
}
