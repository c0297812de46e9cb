package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

func TestClaimsAreExclusiveAndANewLinkGoesFirst(t *testing.T) {
	suite(t, func(r rig) {
		r.track(1, 1)
		r.poll()
		r.track(1, 2)
		others, err := r.Claim(r.Context(), link.Oddspine, 9, time.Hour)
		r.is(err, nil)
		equal(r, len(others), 0)
		first, rest := r.claim(1, time.Hour), r.claim(9, time.Hour)
		equal(r, []int{len(first), len(rest), len(r.claim(9, time.Hour))}, []int{1, 1, 0})
		equal(r, first[0].Address, repo(2))
		equal(r, first[0].Cursor, nil)

		// The first link is put off. The second fails, and keeps its cursor.
		equal(r, r.finish(store.Outcome{Claim: first[0], Cursor: []byte("1"), Delay: time.Hour}, store.Outcome{Claim: rest[0], Failures: 3}), 2)
		again := r.claim(9, time.Hour)
		equal(r, fmt.Sprintf("%d %s %d", len(again), again[0].Cursor, again[0].Failures), "1 {} 3")
		equal(r, again[0].LastPoll.Equal(rest[0].LastPoll) && !rest[0].LastPoll.IsZero(), true)
	})
}

func TestOnlyTheLatestLeaseCanFinishAndOnlyOnce(t *testing.T) {
	suite(t, func(r rig) {
		r.track(1, 1)
		late := store.Outcome{Claim: r.claim(1, 0)[0], Cursor: []byte("late"), Events: []link.Event{{ID: "late"}}}
		current := store.Outcome{Claim: r.claim(1, time.Hour)[0], Cursor: []byte("current"), Events: []link.Event{{ID: "e"}}}
		equal(r, []int{r.finish(late), r.finish(current), r.finish(current), r.finish(late)}, []int{0, 1, 0, 0})
		equal(r, r.audiences(), "e[1] ")

		current.Claim = r.claim(1, time.Hour)[0]
		equal(r, string(current.Claim.Cursor), "current")
		r.is(r.Unregister(r.Context(), 1), nil)
		equal(r, r.finish(current), 0)
	})
}

func TestACursorAndItsUpdatesAreSavedTogether(t *testing.T) {
	suite(t, func(r rig) {
		r.track(1, 1)
		for _, table := range []string{"outbox", "links"} {
			claim := r.claim(1, 0)[0]
			r.exec("ALTER TABLE " + table + " ADD CONSTRAINT broken CHECK (false) NOT VALID")
			_, err := r.Finish(r.Context(), []store.Outcome{{Claim: claim, Cursor: []byte("1"), Events: []link.Event{{ID: "e"}}}})
			r.exec("ALTER TABLE " + table + " DROP CONSTRAINT broken")
			equal(r, err != nil, true)
			equal(r, r.claim(1, 0)[0].Cursor, nil)
			equal(r, r.count().Waiting, 0)
		}
	})
}

func TestAnUpdateHoldsItsEventAndGoesToThoseWhoDoNotMuteIt(t *testing.T) {
	suite(t, func(r rig) {
		for chat, filters := range map[int64][]string{-1: {"user:bot"}, 2: {"type:pr"}} {
			r.track(chat, 1)
			r.is(second(r.Replace(r.Context(), chat, repo(1).URL, nil, r.filters(filters...))), nil)
		}
		at := time.Date(2025, 2, 10, 9, 30, 0, 0, time.UTC)
		r.poll(link.Event{ID: "before they joined", CreatedAt: at})
		r.poll(link.Event{ID: "a", Type: "issue", Title: "Leak", Author: "ann", Preview: "It grows.", URL: repo(1).URL + "/issues/4", CreatedAt: at})
		equal(r, r.drain(), []botapi.LinkUpdate{{
			ID: r.subs(2)[0].LinkID, URL: repo(1).URL, TgChatIds: []int64{-1, 2}, Description: "issue: Leak\nby ann\n2025-02-10 09:30 UTC\nIt grows.",
			EventID: "a", Kind: "issue", Source: "github", Title: "Leak", Author: "ann", Preview: "It grows.", ItemURL: repo(1).URL + "/issues/4", CreatedAt: at,
		}})
		r.poll(link.Event{ID: "b", Author: "Bot"}, link.Event{ID: "c", Type: "pr"}, link.Event{ID: "d", Type: "pr", Author: "bot"},
			link.Event{ID: "far", CreatedAt: at.AddDate(50_000, 0, 0)})
		equal(r, r.audiences(), "b[2] c[-1] far[-1 2] ")
	})
}

func TestAChatThatJoinsLaterGetsNoOlderEvents(t *testing.T) {
	suite(t, func(r rig) {
		r.track(1, 1)
		r.poll()
		r.track(2, 1)
		joined := r.subs(2)[0].Since
		r.poll(
			link.Event{ID: "before", CreatedAt: joined.Add(-time.Nanosecond)},
			link.Event{ID: "second-before", CreatedAt: joined.Truncate(time.Second).Add(-time.Second)},
			link.Event{ID: "same-second", CreatedAt: joined.Truncate(time.Second)},
			link.Event{ID: "after", CreatedAt: joined.Add(time.Nanosecond)},
		)
		equal(r, r.audiences(), "before[1] second-before[1] same-second[1 2] after[1 2] ")

		// What was not there at a poll after the chat joined is news, whatever date it bears.
		r.poll(link.Event{ID: "transferred", CreatedAt: joined.AddDate(-1, 0, 0)})
		equal(r, r.audiences(), "transferred[1 2] ")
	})
}

func TestAChatThatJoinsALinkThatIsGoneIsToldOnce(t *testing.T) {
	suite(t, func(r rig) {
		gone := link.Event{ID: "gone", Type: link.TypeGone}
		poll := func(events ...link.Event) string {
			r.finish(store.Outcome{Claim: r.claim(1, time.Hour)[0], Cursor: []byte("{}"), Events: events, Reminder: &gone})
			return r.audiences()
		}
		r.track(1, 1)
		equal(r, []string{poll(gone), poll()}, []string{"gone[1] ", ""})
		r.track(2, 1)
		equal(r, []string{poll(), poll()}, []string{"gone[2] ", ""})
	})
}

func TestALargeAudienceIsSplit(t *testing.T) {
	suite(t, func(r rig) {
		const chats = 2*store.ChatsPerUpdate + 1
		r.track(1, 1)
		r.exec(fmt.Sprintf(`INSERT INTO chats (id) SELECT generate_series(2, %d);
			INSERT INTO subscriptions SELECT chats.id, links.id, '{}', '{}' FROM chats, links WHERE chats.id > 1`, chats))
		r.poll(link.Event{ID: "e"})
		parts, reached := "", map[int64]bool{}
		for _, update := range r.drain() {
			parts += fmt.Sprintf("%s:%d ", update.EventID, len(update.TgChatIds))
			for _, chat := range update.TgChatIds {
				reached[chat] = true
			}
		}
		equal(r, parts, "e:500 e/2:500 e/3:1 ")
		equal(r, len(reached), chats)
	})
}

func TestWhatADeadlockUndidIsDoneAgain(t *testing.T) {
	suite(t, func(r rig) {
		r.track(1, 1)
		r.exec(`CREATE SEQUENCE tries;
			CREATE FUNCTION deadlock() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				IF nextval('tries') % 2 = 1 THEN RAISE deadlock_detected; END IF;
				RETURN NEW;
			END $$;
			CREATE TRIGGER every_other BEFORE UPDATE ON links FOR EACH ROW EXECUTE FUNCTION deadlock()`)
		defer r.exec("DROP FUNCTION deadlock CASCADE; DROP SEQUENCE tries")
		r.poll(link.Event{ID: "e"})
		equal(r, r.audiences(), "e[1] ")
	})
}
