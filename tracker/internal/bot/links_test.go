package bot

import (
	"testing"

	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
)

func TestLinksAsPeoplePasteThem(t *testing.T) {
	r := newRig(t).start()
	chat := r.telegram.Chat(1, "en")
	for _, text := range []string{
		"/track github.com/golang/go.", "/track github.com/golang/go,", "/track (https://github.com/golang/go).",
		"/track [Go](https://github.com/golang/go)", "/track «github.com/golang/go»", "/track git@github.com:golang/go.git",
		"/track ssh://git@github.com/golang/go.git", "/track golang/go", "golang/go",
		"/track this and/or github.com/golang/go, please", "Have a look at https://github.com/golang/go!",
	} {
		says(t, chat.Ask(text), "Any tags for "+repository+"?")
		chat.Ask("/cancel")
	}
	says(t, chat.Ask("/track golang/go ci/cd"), "Now tracking", "Tags: ci/cd")
	says(t, chat.Ask("/tags add golang/go work"), "Tags: ci/cd, work")
	says(t, chat.Ask("/untrack golang/go"), "No longer tracking")
}

func TestTheDetailsOfAMarketAreTranslated(t *testing.T) {
	r := newRig(t).start()
	chat := r.telegram.Chat(1, "ru")
	chat.Ask("/start")
	for _, c := range []struct{ kind, preview, want string }{
		{"suspended", "gap, operator", "пропущены сообщения, решение оператора"},
		{"suspended", "closed, with no result yet", "закрыт, результата пока нет"},
		{"settled", "Hull: won; won: lost", "Hull: выигрыш; won: проигрыш"},
		{"issue", "Hull: won", "Hull: won"},
	} {
		r.post(botapi.LinkUpdate{URL: "http://odds.test/#market=a:b", TgChatIds: []int64{1}, Kind: c.kind, Title: "Winner", Preview: c.preview})
		says(t, chat.Next(), c.want)
	}
}
