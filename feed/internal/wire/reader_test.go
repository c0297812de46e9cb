package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// tree reads a value into the form that encoding/json gives.
func tree(r *Reader) any {
	switch r.Peek() {
	case Object:
		members := map[string]any{}
		for key := range r.Object() {
			members[string(key)] = tree(r)
		}
		return members
	case Array:
		items := []any{}
		for range r.Array() {
			items = append(items, tree(r))
		}
		return items
	}
	switch v := r.Value(); v.Type {
	case Number:
		return json.Number(v.Text)
	case String:
		return string(v.Text)
	case Bool:
		return v.Is("true")
	}
	return nil
}

// FuzzReader holds the reader to encoding/json, both reading and skipping.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5,2e+3,0,true,false,null],"b":{"c":"long enough to pass eight bytes é"}}`, " [ 1 , { } , [ ] ] \r\n",
		`"a\"b\\c\u00e9\ud83d\ude00\n"`, `{"a":1,}`, `[1,]`, `[01]`, `[1.]`, `[-]`, `[1e]`, `{"a" 1}`, `{a:1}`, `[1 2]`,
		`"open`, `"\`, `"\x"`, "\"tab\there and more\"", `nul`, `truex`, `{}{}`, ``, `[1}`, `{"a":1]`, "[\x00]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxDepth {
			t.Skip("it may nest too deeply")
		}
		var r Reader
		r.Reset(data)
		r.Value()
		skipErr := r.Close()
		r.Reset(data)
		got := tree(&r)
		if valid, readErr := json.Valid(data), r.Close(); valid != (readErr == nil) || valid != (skipErr == nil) {
			t.Fatalf("%q: valid is %t, but reading gave %v and skipping %v", data, valid, readErr, skipErr)
		}
		// The two repair bad UTF-8 and lone surrogates in different places.
		if skipErr != nil || !utf8.Valid(data) || bytes.Contains(bytes.ToLower(data), []byte(`\ud`)) {
			return
		}
		var want any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: read %#v, want %#v (%v)", data, got, want, err)
		}
	})
}

func TestErrorsSayWhatAndWhere(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":[1,2`:                          "the JSON is cut short after 9 bytes",
		`{"a":1} x`:                          `want the end at byte 9, not "x"`,
		`[1]`:                                `want a JSON object at byte 1, not "[1]"`,
		`{"a":NaN}`:                          `want a value at byte 6, not "NaN}"`,
		`{"a":"b" 1`:                         `want a comma or } at byte 10, not "1"`,
		`{"a":` + strings.Repeat("[", 1<<20): "the JSON nests more than 64 deep",
	} {
		var r Reader
		r.Reset([]byte(text))
		for range r.Object() {
			continue
		}
		if err := r.Close(); err == nil || err.Error() != want {
			t.Errorf("%.20s: got %v, want %s", text, err, want)
		}
	}
}

func TestFindReadsNoFurtherThanTheKey(t *testing.T) {
	data := []byte(`{"inner":{"op":"no"},"op":"a\ud83d\ude00","rest":[broken`)
	if got := Find(data, "op"); !got.Is("a😀") {
		t.Errorf("op is %q", got.Text)
	}
	if got := Find(data, "other"); got.Type != Missing {
		t.Errorf("other is a %s", got.Type)
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	data := []byte(`{"id":"m1","levels":[[2.5,100],[2.48,20.5]],"other":{"x":[true]}}`)
	var r Reader
	if allocs := testing.AllocsPerRun(100, func() {
		r.Reset(data)
		for key := range r.Object() {
			if string(key) == "levels" {
				for range r.Array() {
					var cells [2]Value
					r.Tuple(cells[:])
				}
			}
		}
	}); allocs != 0 || r.Close() != nil {
		t.Errorf("%v allocations, error %v", allocs, r.Close())
	}
}
