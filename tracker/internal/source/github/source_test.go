package github

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
	"github.com/oddspine/oddspine/tracker/internal/source/sourcetest"
	standin "github.com/oddspine/oddspine/tracker/internal/standin/github"
)

const repo = "acme/widgets"

// follow sends all requests to a handler, and fails the test on any for another host.
func follow(t *testing.T, root string, api http.Handler) *sourcetest.Follower {
	guard := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.String(), root+"/") {
			t.Errorf("it fetched %s", r.URL)
		}
		api.ServeHTTP(w, r)
	})
	cfg := Defaults()
	cfg.URL, cfg.Token = root, "SECRET\r\n"
	cfg.HTTP.Retry.Statuses = append(cfg.HTTP.Retry.Statuses, 403, 429)
	s, err := New(cfg, slog.New(slog.DiscardHandler), nil, resilient.Through(httpx.Local(guard).Transport))
	if err != nil {
		t.Fatal(err)
	}
	return sourcetest.Follow(t, s, nil, "github.com/"+repo)
}

// story runs on a fake clock, after the baseline of a repository with one issue.
func story(t *testing.T, run func(*testing.T, *standin.Server, *sourcetest.Follower)) {
	synctest.Test(t, func(t *testing.T) {
		api := standin.New()
		api.Add(repo, standin.Item{Title: "old"})
		f := follow(t, "http://api.test", api)
		f.Want()
		run(t, api, f)
	})
}

func burst(api *standin.Server, n int) {
	for i := range n {
		api.Add(repo, standin.Item{Title: fmt.Sprint(i)})
	}
}

func last(api *standin.Server) standin.Request { return api.Requests()[len(api.Requests())-1] }

func TestNewIssuesAndPullRequests(t *testing.T) {
	story(t, func(t *testing.T, api *standin.Server, f *sourcetest.Follower) {
		api.Add(repo,
			standin.Item{Title: "<b>&amp; *stay*", User: "ann", Body: "<!-- Say why -->\r\n" + strings.Repeat("я", 300)},
			standin.Item{Title: "closed at once", PullRequest: true, Closed: true})
		events := f.Want("issue|<b>&amp; *stay*|ann|"+strings.Repeat("я", 200), "pr|closed at once|ghost|")
		if e := events[1]; e.URL != "https://github.com/acme/widgets/pull/3" || !e.CreatedAt.Equal(time.Now()) {
			t.Errorf("got %+v", e)
		}
		f.Want()
		if r := last(api); r.Status != http.StatusNotModified || r.Header.Get("Authorization") != "Bearer SECRET" {
			t.Errorf("a quiet poll was %+v", r)
		}
	})
}

func TestBurstComesWholeAndInOrder(t *testing.T) {
	story(t, func(t *testing.T, api *standin.Server, f *sourcetest.Follower) {
		burst(api, 200)
		// The quota runs out between two pages.
		api.SetQuota(1, time.Minute)
		f.WantError("quota is spent", 61*time.Second)
		time.Sleep(61 * time.Second)
		var want []string
		for i := range 200 {
			want = append(want, fmt.Sprintf("issue|%d|ghost|", i))
		}
		f.Want(want...)
		f.Want()
	})
}

func TestBurstBeyondOnePollIsCarriedOver(t *testing.T) {
	for _, pageExpires := range []bool{false, true} {
		story(t, func(t *testing.T, api *standin.Server, f *sourcetest.Follower) {
			burst(api, 1150)
			first := len(f.Events())
			burst(api, 30)
			if pageExpires {
				api.Fail(http.StatusUnprocessableEntity, "no such page")
			}
			if rest := len(f.Events()) + len(f.Events()) + len(f.Events()); first != 1000 || rest != 180 {
				t.Errorf("got %d and then %d", first, rest)
			}
			f.Want()
		})
	}
}

func TestRateLimitsPauseEveryPoll(t *testing.T) {
	for wait, trigger := range map[time.Duration]func(*standin.Server){
		601 * time.Second: func(api *standin.Server) { api.SetQuota(0, 10*time.Minute) },
		90 * time.Second:  func(api *standin.Server) { api.SecondaryLimit(90) },
		time.Minute:       func(api *standin.Server) { api.Fail(http.StatusTooManyRequests, "") },
	} {
		story(t, func(t *testing.T, api *standin.Server, f *sourcetest.Follower) {
			burst(api, 1)
			trigger(api)
			var polls sync.WaitGroup
			for i := range 8 {
				other := sourcetest.Follow(t, f.Source, nil, fmt.Sprint("github.com/acme/other", i))
				polls.Go(func() { other.WantError("waiting", wait) })
			}
			polls.Wait()
			time.Sleep(wait - time.Second)
			f.WantError("waiting", time.Second)
			if n := len(api.Requests()); n != 2 {
				t.Errorf("%d requests, want the baseline and one refusal", n)
			}
			time.Sleep(time.Second)
			f.Want("issue|0|ghost|")
		})
	}
}

func TestSecondaryLimitWithNoTimeBacksOff(t *testing.T) {
	story(t, func(_ *testing.T, api *standin.Server, f *sourcetest.Follower) {
		for range 2 {
			for _, wait := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
				api.SecondaryLimit(0)
				f.WantError("secondary", wait)
				time.Sleep(wait)
			}
			f.Want()
		}
	})
}

func TestOtherFailuresLoseNothing(t *testing.T) {
	story(t, func(_ *testing.T, api *standin.Server, f *sourcetest.Follower) {
		burst(api, 1)
		api.Fail(http.StatusUnauthorized, "Bad credentials SECRET")
		f.WantError("the token was refused: Bad credentials [secret]", 0)
		api.Fail(http.StatusForbidden, "Not for you")
		f.WantError("status 403: Not for you", 0)
		api.Fail(http.StatusOK, "an object")
		f.WantError("not a list of issues", 0)
		api.Fail(http.StatusBadGateway, "retried")
		f.Want("issue|0|ghost|")
	})
}

func TestOnlyAPermanentRedirectIsRemembered(t *testing.T) {
	story(t, func(t *testing.T, api *standin.Server, f *sourcetest.Follower) {
		api.Redirect(http.StatusTemporaryRedirect, "/repositories/1/issues")
		f.Want()
		f.Want()
		if uri := last(api).URI; !strings.HasPrefix(uri, "/repos/"+repo) {
			t.Errorf("after a 307 it asks for %s", uri)
		}
		api.Rename(repo, "acme/gadgets")
		api.Add("acme/gadgets", standin.Item{Title: "moved"})
		f.Want("issue|moved|ghost|")
		before := len(api.Requests())
		f.Want()
		if r := api.Requests()[before]; r.URI != "/repositories/1/issues"+listQuery || r.Status != http.StatusNotModified {
			t.Errorf("after a 301 it asks for %+v", r)
		}
	})
}

func TestNothingOutsideTheAPIIsFetched(t *testing.T) {
	story(t, func(t *testing.T, api *standin.Server, f *sourcetest.Follower) {
		burst(api, 101)
		for _, root := range []string{"http://other.test", "//other.test", "http://api.test:81", "https://api.test", "http://api.test@other.test"} {
			api.Redirect(http.StatusMovedPermanently, root+"/repositories/1/issues")
			f.WantError("outside the API", 0)
			api.LinkTo(root)
			f.WantError("outside the API", 0)
		}
		api.Redirect(http.StatusFound, "/user/issues")
		f.WantError("not a repository's list", 0)
		for range maxRedirects + 1 {
			api.Redirect(http.StatusFound, "/repositories/1/issues")
		}
		f.WantError("redirects", 0)
		api.LinkTo("")
		if n := len(f.Events()); n != 101 {
			t.Errorf("%d events once the API is sound again", n)
		}
	})
}

func TestGoneOnceAndMadeAfresh(t *testing.T) {
	story(t, func(_ *testing.T, api *standin.Server, f *sourcetest.Follower) {
		for range 2 {
			api.Delete(repo)
			f.Want("gone|acme/widgets||")
			f.Want()
			time.Sleep(time.Hour)
			burst(api, 1)
			f.Want("issue|0|ghost|")
		}
	})
}

func TestFirstIssueOfAnEmptyRepository(t *testing.T) {
	api := standin.New(repo)
	f := follow(t, "http://api.test", api)
	f.Want()
	burst(api, 1)
	f.Want("issue|0|ghost|")
}
