package adapter

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/link"
)

func TestOptionsNameEveryMistakeAndNoSecret(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte("\uFEFFhunter2\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	secrets := &link.Secrets{}
	o := NewOptions(map[string][]string{
		"tags": {"nba, nfl", "nba"}, "key_file": {file}, "token_file": {"swordfish"}, "every": {"10"}, "depth": {"11"}, "tgas": {"x"},
	}, secrets)
	got := fmt.Sprint(o.List("tags"), o.Secret("key"), o.Secret("token"), o.Secret("password"),
		o.Duration("every", time.Minute, time.Second, time.Hour), o.Int("depth", 3, 1, 10), o.Bool("live", true))
	if got != "[nba nfl]hunter21m0s 3 true" || secrets.Redact("a hunter2") != "a ***" {
		t.Errorf("read %s", got)
	}
	problems := fmt.Sprint(o.Err(), o.Unknown())
	for _, want := range []string{
		"token_file: the file cannot be read", "password: is missing", `every: "10" is not a length of time`,
		`depth: "11" is not a whole number from 1 to 10`, `unknown key "tgas": this feed's own are depth, every, key,`,
	} {
		if !strings.Contains(problems, want) || strings.Contains(problems, "swordfish") {
			t.Errorf("want %q in\n%s", want, problems)
		}
	}
}

func TestSavedRowsFollowEditsAndDeletions(t *testing.T) {
	var memory, twin Memory
	table, rows := NewTable[int](&memory, "n"), map[string]string{}
	save := func() (written int) {
		_ = memory.Save(func(key string, value []byte) error {
			if rows[key], written = string(value), written+1; value == nil {
				delete(rows, key)
			}
			return nil
		}, false)
		return written
	}
	*table.Edit("a/1"), *table.Edit("b"), *table.Edit("c") = 1, 2, 3
	save()
	table.Delete("b")
	table.Delete("c")
	*table.Edit("c") += 4
	_ = memory.Save(func(string, []byte) error { return nil }, true) // A checkpoint leaves them unsaved.
	if save(); !maps.Equal(rows, map[string]string{"n/a/1": "1", "n/c": "4"}) || save() != 0 {
		t.Errorf("saved %v", rows)
	}
	restored := NewTable[int](&twin, "n")
	if err := twin.Restore("n/a/1", []byte("1")); err != nil || *restored.Get("a/1") != 1 || twin.Restore("x/1", nil) == nil {
		t.Errorf("restoring gave %v", err)
	}
}

func TestAnInboxMergesWhatWaits(t *testing.T) {
	var in Inbox
	for _, r := range []feed.Request{
		{IDs: []string{"b"}}, {Topic: "names", IDs: []string{"x"}}, {IDs: []string{"a", "b"}, Resume: []byte("later")},
		{Stream: "2", IDs: []string{"a"}}, {Stream: "2"}, {Stream: "2", IDs: []string{"c"}},
	} {
		in.Ask(r)
	}
	<-in.Ready()
	want := []feed.Request{{IDs: []string{"a", "b"}, Resume: []byte("later")}, {Topic: "names", IDs: []string{"x"}}, {Stream: "2"}}
	if got := in.Take(); !reflect.DeepEqual(got, want) || in.Take() != nil {
		t.Errorf("took %+v", got)
	}
}
