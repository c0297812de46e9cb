package houserules

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"
)

// pure lists the engine and its stages. Replay gives the same quotes only if
// they depend on nothing but their inputs.
var pure = []string{
	"feed/catalog", "gapdetect/...", "normalizer/...", "market/engine/...",
	"market/record/...",
	"market/internal/book/...", "market/internal/hold/...", "market/internal/failover/...", "market/internal/result/...",
	"market/internal/stream/...", "market/internal/canonical/...", "market/internal/health/...", "market/internal/step/...", "market/internal/rows/...",
}

var (
	impureImports = []string{
		"os/...", "net/...", "syscall/...", "log/...", "math/rand/...", "crypto/rand", "io/ioutil",
		"database/sql/...", "golang.org/x/sys/...", "github.com/gorilla/websocket", pebble, nats,
	}
	// These only parse and print, although they stand under net.
	harmlessImports = []string{"net/url", "net/netip"}

	impureNames = map[string][]string{
		"time": {
			"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "NewTimer", "NewTicker", "Tick",
			"Local", "LoadLocation",
		},
		"context": {"WithTimeout", "WithTimeoutCause", "WithDeadline", "WithDeadlineCause"},
		"fmt":     {"Print", "Printf", "Println", "Scan", "Scanf", "Scanln"},
	}
)

func checkPurity(fset *token.FileSet, file *ast.File) (faults []string) {
	report := func(at ast.Node, what string) {
		faults = append(faults, fmt.Sprintf("%s: %s in a package with no I/O and no clock", fset.Position(at.Pos()), what))
	}
	byName := map[string]string{}
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, "\"`")
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		byName[name] = imported
		hidden := name == "." && impureNames[imported] != nil
		if hidden || matchesAny(imported, impureImports) && !matchesAny(imported, harmlessImports) {
			report(spec, "import of "+imported)
		}
	}
	for node := range ast.Preorder(file) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		if x, ok := selector.X.(*ast.Ident); ok && slices.Contains(impureNames[byName[x.Name]], selector.Sel.Name) {
			report(selector, byName[x.Name]+"."+selector.Sel.Name)
		}
	}
	return faults
}
