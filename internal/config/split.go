package config

import (
	"errors"
	"reflect"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// Split reads a mapping's keys that name fields of the struct into, and returns the
// others, each of which must have a single value or a list of them.
func Split[T any](node ast.Node, into *T) (rest map[string][]string, err error) {
	mapping, ok := node.(ast.MapNode)
	if !ok {
		return nil, ErrorAt(node, errors.New("want keys and values here"))
	}
	fields := map[string]bool{}
	for field := range reflect.TypeFor[T]().Fields() {
		fields[field.Tag.Get("yaml")] = true
	}
	rest = map[string][]string{}
	for entries := mapping.MapRange(); entries.Next(); {
		key := entries.Key().GetToken().Value
		if fields[key] {
			continue
		}
		rest[key] = nil
		items := []ast.Node{entries.Value()}
		if list, ok := entries.Value().(*ast.SequenceNode); ok {
			items = list.Values
		} else if entries.Value().Type() == ast.NullType {
			items = nil
		}
		for _, item := range items {
			if err := Scalar(item, func(text string) error {
				rest[key] = append(rest[key], text)
				return nil
			}); err != nil {
				return nil, err
			}
		}
	}
	return rest, yaml.NodeToValue(node, into)
}
