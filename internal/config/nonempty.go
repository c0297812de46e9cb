package config

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// refuseEmpty refuses a key that is written with no value, if its field has the tag
// `config:"nonempty"`. That is for settings whose absence turns a guard off, which an empty
// variable must not do. It looks at plain values, in which aliases and merges are resolved.
func refuseEmpty(body ast.Node, into reflect.Type) error {
	var written any
	if err := yaml.NodeToValue(body, &written); err != nil {
		return err
	}
	return findEmpty(written, into, "")
}

func findEmpty(written any, t reflect.Type, path string) error {
	switch t.Kind() {
	case reflect.Pointer:
		return findEmpty(written, t.Elem(), path)
	case reflect.Slice:
		items, _ := written.([]any)
		for i, item := range items {
			if err := findEmpty(item, t.Elem(), fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	case reflect.Struct:
		section, _ := written.(map[string]any)
		return findEmptyField(section, t, path)
	}
	return nil
}

func findEmptyField(section map[string]any, t reflect.Type, path string) error {
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		value, given := section[key]
		if !given {
			continue
		}
		name := strings.TrimPrefix(path+"."+key, ".")
		if field.Tag.Get("config") == "nonempty" && isBlank(value) {
			return fmt.Errorf("%s is empty: give it or its variable a value, or remove the key", name)
		}
		if err := findEmpty(value, field.Type, name); err != nil {
			return err
		}
	}
	return nil
}

func isBlank(value any) bool {
	text, isText := value.(string)
	return value == nil || isText && strings.TrimSpace(text) == ""
}
