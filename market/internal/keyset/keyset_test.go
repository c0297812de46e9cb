package keyset_test

import (
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market/internal/keyset"
)

func TestTheSumIsThatOfTheSortedText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var set keyset.Set
	model := map[string]string{}
	for step := range 5000 {
		key := fmt.Sprint(random.IntN(200))
		model[key] = strings.Repeat(fmt.Sprint(step), random.IntN(3))
		set.Put(key, []byte(model[key]))
		if random.IntN(3) > 0 {
			continue
		}
		var text []byte
		for _, key := range slices.Sorted(maps.Keys(model)) {
			text = append(text, model[key]...)
		}
		if got, want := set.Sum(), crc32.ChecksumIEEE(text); got != want {
			t.Fatalf("at step %d the sum is %08x, want %08x", step, got, want)
		}
	}
}
