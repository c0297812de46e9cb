package bot

import (
	"net/http"
	"testing"
)

func TestTheMenuIsSetAfterAnOutage(t *testing.T) {
	r := newRig(t)
	r.telegram.FailMethod("setMyCommands", 4, http.StatusBadGateway)
	r.start()
	for _, language := range []string{"", "ru"} {
		if len(r.telegram.Commands(language)) == 0 {
			t.Errorf("the menu for %q is empty", language)
		}
	}
}

func TestPollingWaitsOutA429(t *testing.T) {
	r := newRig(t)
	r.telegram.LimitMethod("getUpdates", 1)
	says(t, r.start().telegram.Chat(1, "en").Ask("/help"), "Commands")
	if n := r.telegram.Early(); n > 0 {
		t.Errorf("%d calls did not wait", n)
	}
}

func TestAWebhookSetLaterIsRemoved(t *testing.T) {
	r := newRig(t).start()
	chat := r.telegram.Chat(1, "en")
	chat.Ask("/help")
	r.telegram.SetWebhook()
	chat.Ask("/help") // A poll that was under way may still bring this one.
	says(t, chat.Ask("/cancel"), "nothing to cancel")
}

func TestAnOutageOfTelegramOpensTheCircuit(t *testing.T) {
	r := newRig(t)
	r.telegram.FailMethod("getMe", 1000, http.StatusBadGateway)
	r.start().awaitLog("the circuit is open")
}
