package words

import (
	"regexp"
	"testing"

	"github.com/oddspine/oddspine/market"
)

func TestEveryReasonIsTranslated(t *testing.T) {
	for bit := range 16 {
		reason := market.Reasons(1 << bit).String()
		if got := Russian.Reasons(reason); regexp.MustCompile(`[a-z]`).MatchString(got) || English.Reasons(reason) != reason {
			t.Errorf("%q is %q in Russian and %q in English", reason, got, English.Reasons(reason))
		}
	}
}
