package config

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

type settings struct {
	Name  string   `yaml:"name"`
	Kept  string   `yaml:"kept"`
	Depth Depth    `yaml:"depth"`
	Size  Bytes    `yaml:"size"`
	Feeds []source `yaml:"feeds"`
}

type source struct {
	Key   string   `yaml:"key"`
	TTL   Duration `yaml:"ttl"`
	Speed Speed    `yaml:"speed"`
	Count Count    `yaml:"count"`
}

func load(t *testing.T, text string) (settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	into := settings{Kept: "default", Depth: 3}
	err := Load(path, &into)
	return into, err
}

func TestFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	t.Setenv("KEY", "a: b # \"c\"\n${KEY}")
	t.Setenv("COUNT", "12")
	const text = `---
# ${NOT_SET} in a comment
name: $${KEY} costs $5
depth: all
size: 16 MiB
feeds:
  - key: ${KEY}
    ttl: ${NOT_SET:-1m30s}
    speed: max
    count: "${COUNT}"
  - {key: 007, speed: 2.5, count: 3}
`
	want := settings{Name: "${KEY} costs $5", Kept: "default", Size: 16 << 20, Feeds: []source{
		{os.Getenv("KEY"), Duration(90 * time.Second), Speed(math.Inf(1)), 12}, {Key: "007", Speed: 2.5, Count: 3},
	}}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for form, saved := range map[string]string{"plain": text, "CRLF with a mark": "\uFEFF" + crlf, "UTF-16": utf16} {
		if got, err := load(t, saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", form, got, err)
		}
	}
}

func TestAnEmptyFileKeepsTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "feeds:\n", "depth:\n"} {
		if got, err := load(t, text); err != nil || got.Depth != 3 || got.Kept != "default" {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestMistakesAreNamedWithTheirLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"name: hunter2\nnam: x":             `c.yaml:2: unknown field "nam"`,
		"feeds:\n- key: hunter2\n  tll: 1s": `c.yaml:3: unknown field "tll"`,
		"name: hunter2\nname: b":            `c.yaml:2: mapping key "name" already defined`,
		"name: hunter2\nkept: ${NOT_SET}":   "c.yaml:2: the environment variable NOT_SET is not set",
		"feeds:\n- key: hunter2\n  ttl: 10": `c.yaml:3: "10" is not a length of time`,
		"feeds:\n- speed: 0":                `c.yaml:2: "0" is not a speed`,
		"depth: -1":                         `c.yaml:1: "-1" is not a whole number above 0, nor all`,
		"size: 1 parsec":                    `c.yaml:1: "1 parsec" is not a size`,
		"size: [1]":                         "c.yaml:1: want a single value here",
		"feeds: hunter2":                    "c.yaml:1: ",
		"name: \"hunter2":                   "c.yaml:1: ",
		"name: hunter2\n---\nname: b":       "more than one YAML document",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
