// Package config reads strict YAML files that may refer to the environment.
package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 4 << 20

// reference matches $$, ${NAME} and ${NAME:-default}.
var reference = regexp.MustCompile(`\$\$|\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^}]*)?\}`)

// Load lays the file at path over into. An unknown or repeated key is an error, and so is
// an empty value for a field with the tag `config:"nonempty"`.
//
// References are expanded in values only, after parsing, so a variable can hold
// any text and a comment can name one that is not set. An error gives the line,
// but never quotes it, as it may hold a secret.
func Load[T any](path string, into *T) error {
	text, err := read(path)
	if err != nil {
		return fmt.Errorf("config: %w", err)
	}
	if err := decode(text, into); err != nil {
		if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
			return fmt.Errorf("%s:%d: %s", path, located.GetToken().Position.Line, explain(located))
		}
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// read takes files as Windows saves them too.
func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	utf8 := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(utf8, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	}
	return []byte(strings.ReplaceAll(string(text), "\r\n", "\n")), err
}

func decode[T any](text []byte, into *T) error {
	file, err := parser.ParseBytes(text, 0)
	if err != nil {
		return err
	}
	var body ast.Node
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return errors.New("it holds more than one YAML document")
		}
		body = doc.Body
	}
	if body == nil {
		return nil
	}
	var e expander
	ast.Walk(&e, body)
	if e.err != nil {
		return e.err
	}
	if err := yaml.NodeToValue(body, into, yaml.Strict()); err != nil {
		return err
	}
	return refuseEmpty(body, reflect.TypeFor[T]())
}

// explain words a mismatch of types for someone who does not know Go's.
func explain(err yaml.Error) string {
	if _, ok := errors.AsType[*yaml.TypeError](err); ok {
		return "this value is of the wrong type"
	}
	return err.GetMessage()
}

type expander struct{ err error }

// Visit implements ast.Visitor.
func (e *expander) Visit(node ast.Node) ast.Visitor {
	switch n := node.(type) {
	case *ast.MappingValueNode:
		n.Value = asWritten(n.Value)
		ast.Walk(e, n.Value)
		return nil
	case *ast.SequenceNode:
		for i, item := range n.Values {
			n.Values[i] = asWritten(item)
		}
	case *ast.StringNode:
		n.Value = reference.ReplaceAllStringFunc(n.Value, func(ref string) string { return e.expand(n, ref) })
	}
	return e
}

// asWritten keeps the text of what YAML takes for a number. Otherwise the password
// 007 would become 7, and the market 1.230 another one.
func asWritten(node ast.Node) ast.Node {
	if kind := node.Type(); kind == ast.IntegerType || kind == ast.FloatType {
		return ast.String(node.GetToken())
	}
	return node
}

func (e *expander) expand(at ast.Node, ref string) string {
	if ref == "$$" {
		return "$"
	}
	parts := reference.FindStringSubmatch(ref)
	value, set := os.LookupEnv(parts[1])
	if fallback, given := strings.CutPrefix(parts[2], ":-"); given && value == "" {
		return fallback
	}
	if !set && e.err == nil {
		e.err = ErrorAt(at, fmt.Errorf("the environment variable %s is not set", parts[1]))
	}
	return value
}

// ErrorAt places an error at a node, so that Load reports its line.
func ErrorAt(node ast.Node, err error) error {
	return &yaml.SyntaxError{Message: err.Error(), Token: node.GetToken()}
}

// Under puts a section's name before the key that an error starts with. It returns nil for nil.
func Under(section string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s.%w", section, err)
}
