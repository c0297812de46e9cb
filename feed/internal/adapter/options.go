package adapter

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/internal/duration"
)

const maxFileBytes = 1 << 20

// Options reads a feed's own settings. A mistake gives the fallback, and is kept
// for Err, so an adapter reads them all and its caller looks once.
type Options struct {
	values  map[string][]string
	secrets *link.Secrets
	read    map[string]bool
	errs    []error
}

// NewOptions returns a reader of values, which adds what is secret to secrets.
func NewOptions(values map[string][]string, secrets *link.Secrets) *Options {
	return &Options{values: values, secrets: secrets, read: map[string]bool{}}
}

// Fail records a mistake in an option.
func (o *Options) Fail(key, problem string) {
	o.errs = append(o.errs, fmt.Errorf("%s: %s", key, problem))
}

// Err returns the mistakes in the options that were read.
func (o *Options) Err() error { return errors.Join(o.errs...) }

// Unknown names an option that was given and never read.
func (o *Options) Unknown() error {
	for _, key := range slices.Sorted(maps.Keys(o.values)) {
		if o.read[key] {
			continue
		}
		if len(o.read) == 0 {
			return fmt.Errorf("unknown key %.40q", key)
		}
		return fmt.Errorf("unknown key %.40q: this feed's own are %s", key, strings.Join(slices.Sorted(maps.Keys(o.read)), ", "))
	}
	return nil
}

// List returns an option's values. Each may hold several, separated by commas.
func (o *Options) List(key string) (list []string) {
	o.read[key] = true
	for _, value := range o.values[key] {
		for item := range strings.SplitSeq(value, ",") {
			if item = strings.TrimSpace(item); item != "" && !slices.Contains(list, item) {
				list = append(list, item)
			}
		}
	}
	return list
}

// Text returns an option's one value, or the fallback if it is empty.
func (o *Options) Text(key, fallback string) string {
	o.read[key] = true
	switch values := o.values[key]; {
	case len(values) > 1:
		o.Fail(key, "want one value, not a list")
	case len(values) == 1 && values[0] != "":
		return values[0]
	}
	return fallback
}

// Choice is Text for one of a few words. The first is the fallback.
func (o *Options) Choice(key string, words ...string) string {
	word := o.Text(key, words[0])
	if !slices.Contains(words, word) {
		o.Fail(key, fmt.Sprintf("%.40q is none of %s", word, strings.Join(words, ", ")))
		return words[0]
	}
	return word
}

// Bool is Text for true or false.
func (o *Options) Bool(key string, fallback bool) bool {
	return o.Choice(key, strconv.FormatBool(fallback), strconv.FormatBool(!fallback)) == "true"
}

// Int is Text for a whole number within bounds.
func (o *Options) Int(key string, fallback, lowest, highest int) int {
	text := o.Text(key, "")
	n, err := strconv.Atoi(text)
	if err == nil && n >= lowest && n <= highest {
		return n
	}
	if text != "" {
		o.Fail(key, fmt.Sprintf("%.40q is not a whole number from %d to %d", text, lowest, highest))
	}
	return fallback
}

// Duration is Text for a length of time within bounds.
func (o *Options) Duration(key string, fallback, shortest, longest time.Duration) time.Duration {
	text := o.Text(key, "")
	d, err := duration.Parse(text)
	if err == nil && d >= shortest && d <= longest {
		return d
	}
	if text != "" {
		o.Fail(key, fmt.Sprintf("%.40q is not a length of time from %s to %s", text, shortest, longest))
	}
	return fallback
}

// URL is Text for an address with one of the given schemes.
func (o *Options) URL(key, fallback string, schemes ...string) link.Target {
	target, err := link.ParseTarget(o.Text(key, fallback), schemes...)
	if err != nil {
		o.Fail(key, err.Error())
	}
	return target
}

// File returns the content of the file that an option names, or nil.
func (o *Options) File(key string) []byte {
	path := o.Text(key, "")
	if path == "" {
		return nil
	}
	info, err := os.Stat(path)
	var content []byte
	if err == nil && info.Size() > maxFileBytes {
		err = errors.New("it is larger than 1 MiB")
	} else if err == nil {
		content, err = os.ReadFile(path)
	}
	// The path is left out, in case it is the secret itself under the wrong key.
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		o.Fail(key, "the file cannot be read: "+err.Error())
	}
	return content
}

// Secret returns the option key, or else the text of the file that key_file names.
// One of the two is required.
func (o *Options) Secret(key string) string {
	failures := len(o.errs)
	secret := o.Text(key, "")
	file := o.File(key + "_file")
	if secret != "" && file != nil {
		o.Fail(key, "give it or "+key+"_file, not both")
	} else if file != nil {
		secret = strings.TrimPrefix(string(file), "\uFEFF")
	}
	if secret = strings.TrimSpace(secret); secret == "" && len(o.errs) == failures {
		o.Fail(key, "is missing: give it as ${NAME}, from the environment, or name a file in "+key+"_file")
	}
	o.secrets.Add(secret)
	return secret
}
