package houserules

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

const apiFile = "testdata/api.txt"

// frozen lists the packages that users import. Any other is public only because Go's internal
// rule cannot share it between top-level folders, and may change.
var frozen = []string{"merge", "feed/odds", "market", "distribution/client", "distribution/reconcile", "pages"}

var update = flag.Bool("update", false, "rewrite "+apiFile)

func TestPublicAPIIsAsListed(t *testing.T) {
	var api []string
	for _, p := range loadPublic(t) {
		api = append(api, exportedNames(p)...)
	}
	slices.Sort(api)
	if *update {
		if err := os.WriteFile(apiFile, []byte(strings.Join(api, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	listed := strings.FieldsFunc(readFile(t, apiFile), func(r rune) bool { return r == '\n' || r == '\r' })
	if changes := difference(listed, api); len(changes) > 0 {
		t.Errorf("the public API changed (+ added, - removed):\n%s\n"+
			"If that is meant, run: go test ./internal/houserules -update", strings.Join(changes, "\n"))
	}
}

// loadPublic reads the compiler's view of the frozen packages.
func loadPublic(t *testing.T) (pkgs []*types.Package) {
	t.Helper()
	var paths []string
	for _, p := range loadGraph(t).own() {
		if slices.Contains(frozen, p.path) {
			paths = append(paths, module+"/"+p.path)
		}
	}
	exports := map[string]string{}
	for _, l := range goList(t, append([]string{"-export"}, paths...)...) {
		exports[l.ImportPath] = l.Export
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", open)
	for _, path := range paths {
		p, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		pkgs = append(pkgs, p)
	}
	return pkgs
}

func difference(listed, actual []string) (changes []string) {
	for _, line := range actual {
		if !slices.Contains(listed, line) {
			changes = append(changes, "+ "+line)
		}
	}
	for _, line := range listed {
		if !slices.Contains(actual, line) {
			changes = append(changes, "- "+line)
		}
	}
	return changes
}

// surface collects one line for each exported name of a package.
type surface struct {
	pkg   *types.Package
	lines []string
}

func exportedNames(p *types.Package) []string {
	s := surface{pkg: p}
	for _, name := range p.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := p.Scope().Lookup(name).(type) {
		case *types.Const:
			s.add(name, "const %s = %s", s.spell(object.Type()), object.Val().ExactString())
		case *types.Var:
			s.add(name, "var %s", s.spell(object.Type()))
		case *types.Func:
			s.add(name, "func%s", s.signature(object.Signature()))
		case *types.TypeName:
			s.addType(name, object.Type())
		}
	}
	slices.Sort(s.lines)
	return s.lines
}

func (s *surface) add(name, format string, args ...any) {
	s.lines = append(s.lines, shorten(s.pkg.Path())+"."+name+" "+fmt.Sprintf(format, args...))
}

// addType lists an alias's members too: through it, an internal type is public.
func (s *surface) addType(name string, t types.Type) {
	switch t := t.(type) {
	case *types.Alias:
		s.add(name, "type%s = %s", s.typeParams(t.TypeParams()), s.spell(t.Rhs()))
	case *types.Named:
		shape := s.spell(t.Underlying())
		switch t.Underlying().(type) {
		case *types.Struct:
			shape = "struct"
		case *types.Interface:
			shape = "interface"
		}
		s.add(name, "type%s %s", s.typeParams(t.TypeParams()), shape)
	}
	s.addFields(name, t, t, map[types.Type]bool{})

	onValue := types.NewMethodSet(t)
	for method := range onValue.Methods() {
		s.addMethod(name, "method", method)
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if onValue.Lookup(method.Obj().Pkg(), method.Obj().Name()) == nil {
			s.addMethod(name, "pointer method", method)
		}
	}
}

func (s *surface) addMethod(typeName, kind string, method *types.Selection) {
	if method.Obj().Exported() {
		s.add(typeName+"."+method.Obj().Name(), "%s%s", kind, s.signature(method.Type().(*types.Signature)))
	}
}

// addFields lists the fields of part that can be selected on whole, which
// includes those promoted from embedded structs.
func (s *surface) addFields(typeName string, whole, part types.Type, visited map[types.Type]bool) {
	if pointer, ok := part.Underlying().(*types.Pointer); ok {
		part = pointer.Elem()
	}
	fields, ok := part.Underlying().(*types.Struct)
	if !ok || visited[part] {
		return
	}
	visited[part] = true
	for field := range fields.Fields() {
		if selected, _, _ := types.LookupFieldOrMethod(whole, true, s.pkg, field.Name()); field.Exported() && selected == field {
			s.add(typeName+"."+field.Name(), "field %s", s.spell(field.Type()))
		}
		if field.Embedded() {
			s.addFields(typeName, whole, field.Type(), visited)
		}
	}
}

// signature leaves out the names of parameters, on which no caller depends.
func (s *surface) signature(sig *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	bare := types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
	return s.typeParams(sig.TypeParams()) + strings.TrimPrefix(s.spell(bare), "func")
}

func (s *surface) typeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var params []string
	for param := range list.TypeParams() {
		params = append(params, param.Obj().Name()+" "+s.spell(param.Constraint()))
	}
	return "[" + strings.Join(params, ", ") + "]"
}

func (s *surface) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == s.pkg {
			return ""
		}
		return shorten(p.Path())
	})
}
