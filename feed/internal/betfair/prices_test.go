package betfair

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
)

// priceLines have between them all that the shortcut reads.
var priceLines = []string{
	`{"op":"mcm","clk":"7","pt":1532274336802,"mc":[{"id":"1.1","rc":[{"atb":[[2.26,0],[1000,0.5]],"atl":[],"id":30246}],"con":true,"img":false}]}`,
	`{"op":"mcm","id":3,"clk":"A/+=","pt":0,"mc":[{"id":"1.2","rc":[{"atl":[[1.01,9999999999.99]],"id":12345678,"hc":-1.50},{"hc":0,"id":9}]},{"id":"1.3"}]}`,
	`{"op":"mcm","clk":"","pt":999999999999999,"mc":[{"id":"1.4","rc":[{"trd":[[6.6,2.07]],"ltp":1000000,"tv":0.0,"id":0},{"ltp":0,"id":1}],"tv":1.5E7}]}`,
	`{"op":"mcm","clk":"c","pt":1,"mc":[{"id":"1.5","rc":[{"batb":[[0,2,3],[9,0,0]],"batl":[[1,4.5,6]],"bdatb":[[2,1,8]],"bdatl":[[3,9.0,1]],"id":1}]}]}`,
	`{"op":"mcm","clk":"c","pt":1,"mc":[{"id":"1.6","rc":[{"atb":[[3,4]],"spb":[[1000,5]],"spl":[[1.01,2]],"spn":8.333,"spf":"NaN","id":1}]}]}`,
	`{"op":"mcm","clk":"c","pt":1,"mc":[{"id":"1.7","rc":[{"spn":"Infinity","spf":2,"id":1}]}]}`,
}

// readers are used for line after line, as a decoder's message is.
type readers struct{ short, full message }

func newReaders() *readers {
	return &readers{message{envelope: new(feed.Envelope)}, message{envelope: new(feed.Envelope)}}
}

// nestedObject finds where a space keeps read from taking the shortcut for a runner.
var nestedObject = regexp.MustCompile(`([\[,])\{"`)

// takesShortcut reports whether readPrices accepts a line, and fails if read then differs.
func (r *readers) takesShortcut(t *testing.T, line []byte) bool {
	t.Helper()
	short, full := &r.short, &r.full
	short.reset()
	full.reset()
	if !short.readPrices(line) {
		return false
	}
	if err := full.read(nestedObject.ReplaceAll(line, []byte(`$1{ "`))); err != nil {
		t.Fatalf("the shortcut accepts %s, of which read says: %v", line, err)
	}
	got, want := []any{short.header, short.versions, *short.envelope.Clone()}, []any{full.header, full.versions, *full.envelope.Clone()}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s\n got %+v\nwant %+v", line, got, want)
	}
	return true
}

func TestShortcutAgreesWithReadAfterAnyOneEdit(t *testing.T) {
	r := newReaders()
	for _, text := range priceLines {
		line := []byte(text)
		if !r.takesShortcut(t, line) {
			t.Errorf("the shortcut refuses %s", line)
		}
		for i := range line {
			for end := i + 1; end <= len(line); end++ {
				r.takesShortcut(t, slices.Concat(line[:i], line[end:]))
			}
			for _, c := range []byte("019.-+e,:[]{}\"\\ \x00\xb1\xff") {
				r.takesShortcut(t, slices.Concat(line[:i], []byte{c}, line[i:]))
				r.takesShortcut(t, slices.Concat(line[:i], []byte{c}, line[i+1:]))
			}
		}
	}
}

func TestShortcutLeavesLongLinesToRead(t *testing.T) {
	r := newReaders()
	for size := 1<<16 - 20; size < 1<<16+20; size++ {
		padding := strings.Repeat("7", size-len(priceLines[0]))
		line := []byte(strings.Replace(priceLines[0], `"clk":"`, `"clk":"`+padding, 1))
		if got, want := r.takesShortcut(t, line), size < 1<<16-1; got != want {
			t.Errorf("a line of %d bytes takes the shortcut: %v, want %v", size, got, want)
		}
	}
}

func FuzzShortcut(f *testing.F) {
	for _, line := range priceLines {
		f.Add([]byte(line))
	}
	r := newReaders()
	f.Fuzz(func(t *testing.T, line []byte) { r.takesShortcut(t, line) })
}
