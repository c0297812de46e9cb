// Package knownkeys refuses the keys of a request that nothing would read, so that a
// misspelt one cannot silently change what the request means.
//
// Keys are compared exactly, although encoding/json ignores their case. A key that starts
// with an underscore is the caller's own, and always passes.
package knownkeys

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/oddspine/oddspine/internal/spelling"
)

// InObject refuses the first unknown key of a JSON object. It leaves nested objects, and
// text that is no valid object, to the caller.
func InObject(object []byte, known []string) error {
	var unknown error
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(object)
	_ = d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		unknown = check("key", string(key), known)
		if unknown != nil {
			return unknown
		}
		return d.Skip()
	})
	return unknown
}

// InQuery refuses the first unknown parameter of a query, in alphabetical order.
func InQuery(query map[string][]string, known []string) error {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if err := check("parameter", name, known); err != nil {
			return err
		}
	}
	return nil
}

func check(kind, name string, known []string) error {
	if strings.HasPrefix(name, "_") || slices.Contains(known, name) {
		return nil
	}
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %.40q: none is taken here", kind, name)
	}
	nearest, _ := spelling.Nearest(name, known)
	return fmt.Errorf("unknown %s %.40q: the nearest known %s is %q", kind, name, kind, nearest)
}
