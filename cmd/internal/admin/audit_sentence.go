package admin

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/normalizer"
)

// sentence says who did what, with the names that its subjects had then.
func sentence(a *Action) string {
	who := cmp.Or(a.By, "The service")
	if a.By == engine.SelfOperator {
		who = "The service"
	}
	if a.Name == ActionWrongToken {
		return "A wrong admin token was tried: " + a.Detail + "."
	}
	done, attempt, object := deed(a)
	if a.Refusal != "" {
		return fmt.Sprintf("%s tried to %s %s.", who, attempt, object)
	}
	return fmt.Sprintf("%s %s %s.", who, done, object)
}

// deed returns an action's verb, in the past and in the infinitive, and the rest of the sentence.
func deed(a *Action) (done, attempt, object string) {
	switch c := a.Command; {
	case a.Name == "reload":
		return "reloaded", "reload", a.Detail
	case c.Hold != nil && c.Hold.Everything:
		return "stopped", "stop", "all betting" + because(c.Hold.Reason)
	case c.Hold != nil:
		return "placed", "place", "a hold on " + a.nameOf(c.Hold.Scope) + because(c.Hold.Reason)
	case c.Release != nil && len(a.Subjects) > 0:
		names := make([]string, len(a.Subjects))
		for i, s := range a.Subjects {
			names[i] = a.nameOf(s.Scope)
		}
		return "released", "release", "the hold on " + strings.Join(names, ", and on ") + because(c.Release.Reason)
	case c.Release != nil && c.Release.ID != "":
		return "released", "release", "hold " + c.Release.ID + because(c.Release.Reason)
	case c.Release != nil:
		return "released", "release", "the hold on " + c.Release.String() + because(c.Release.Reason)
	case c.Resync != nil:
		return "resynced", "resync", a.Detail
	case a.Name == "handoff":
		return "handed off", "hand off", a.Detail
	case c.Map != nil:
		return a.ruling(c.Map)
	case a.Name == "reconcile":
		return "ran", "run", "a reconciliation (" + a.Detail + ")"
	case a.Name == "reconcile --fix":
		return "ran", "run", "a fix (" + a.Detail + ")"
	case a.Name == "cancel replay":
		return "cancelled", "cancel", "replay " + a.Detail
	case a.Name == "backup failed":
		return "got", "get", "no backup, because it failed: " + a.Detail
	case a.Name == "backup":
		return "started", "start", "a backup, " + a.Detail
	case a.Name == "demo":
		return "used", "use", "the demo's button: " + a.Detail
	case a.Detail == "":
		return "asked for", "ask for", "a " + a.Name
	}
	return "asked for", "ask for", fmt.Sprintf("a %s (%s)", a.Name, a.Detail)
}

func (a *Action) ruling(order *engine.Map) (done, attempt, object string) {
	event := func(key string) string { return a.nameOf(market.Scope{Event: key}) }
	switch {
	case order.Unlink != "":
		return "unlinked", "unlink", event(order.Unlink)
	case order.Undo != "":
		return "took back", "take back", "the decisions on " + event(order.Undo)
	case order.Forget != "":
		return "dropped", "drop", "the spelling “" + order.Forget + "”"
	case order.AcceptMarket != nil:
		return "joined", "join", a.nameOf(market.Scope{Market: order.AcceptMarket.Source}) + " to " + a.nameOf(market.Scope{Market: order.AcceptMarket.Target})
	case len(order.Decisions) != 1:
		return "decided on", "decide on", fmt.Sprint(len(order.Decisions), " pairs of events")
	}
	d := order.Decisions[0]
	verdict := map[normalizer.Ruling]string{
		normalizer.Same: "are one game", normalizer.Swapped: "are one game, with home and away swapped", normalizer.Different: "are different games",
	}[d.Ruling]
	object = fmt.Sprintf("that %s and %s %s", event(d.Source), event(d.Target), cmp.Or(verdict, "are to be judged afresh"))
	if d.Remember {
		object += ", and that their spellings are to be remembered"
	}
	return "ruled", "rule", object
}

// nameOf gives a scope's name, with its ID if that is a provider's, or else only the ID.
func (a *Action) nameOf(scope market.Scope) string {
	for _, s := range a.Subjects {
		switch id := s.Market + s.Event; {
		case s.Scope != scope || s.Name == "":
		case market.IsCanonical(id):
			return s.Name
		default:
			return s.Name + " (" + id + ")"
		}
	}
	return scope.String()
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ", with the reason “" + reason + "”"
}
