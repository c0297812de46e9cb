// Package web serves the board and the console. Their sources are in ui, and
// `npm run build` turns them into the files in dist, which are committed so that
// building the program needs no Node.
package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/oddspine/oddspine/internal/httpx"
)

//go:embed dist
var dist embed.FS

// Board and Console each answer "GET /{$}" and "GET /assets/{name}". They hold no data, so they need no token.
var (
	Board   http.Handler = newPage("dist/board")
	Console http.Handler = newPage("dist/console")
)

// policy lets a page use its own origin and nothing else. With trusted types and no
// policy that makes them, a browser refuses to parse any string as HTML.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes stands in for the system's table, which differs between machines.
var contentTypes = map[string]string{
	".html":  "text/html; charset=utf-8",
	".js":    "text/javascript; charset=utf-8",
	".css":   "text/css; charset=utf-8",
	".txt":   "text/plain; charset=utf-8",
	".svg":   "image/svg+xml",
	".woff2": "font/woff2",
}

// page maps a URL's path to its file, which is compressed when it is first asked for.
type page map[string]func() file

type file struct {
	contentType, hash string
	// packed is nil if gzip gains too little.
	plain, packed []byte
}

func newPage(folder string) page {
	p := page{"/": sync.OnceValue(func() file { return load(folder + "/index.html") })}
	assets, _ := fs.Glob(dist, folder+"/assets/*") // The pattern is well formed.
	for _, name := range assets {
		p[strings.TrimPrefix(name, folder)] = sync.OnceValue(func() file { return load(name) })
	}
	return p
}

func load(name string) file {
	plain, _ := dist.ReadFile(name) // A file that was not built is left empty, and gives a 404.
	f := file{contentType: contentTypes[path.Ext(name)], hash: fmt.Sprintf("%.12x", sha256.Sum256(plain)), plain: plain}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(plain); err == nil && w.Close() == nil && packed.Len() < len(plain)*9/10 {
		f.packed = packed.Bytes()
	}
	return f
}

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var f file
	if get, ok := p[r.URL.Path]; ok {
		f = get()
	}
	if len(f.plain) == 0 {
		httpx.Problem(w, http.StatusNotFound, fmt.Sprintf("there is no file %.200q", r.URL.Path))
		return
	}
	h := w.Header()
	h.Set("Content-Type", f.contentType)
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "same-origin")
	// The names outlive a release, so a browser must ask whether its copy still holds.
	h.Set("Cache-Control", "no-cache")
	h.Add("Vary", "Accept-Encoding")
	body := f.plain
	tag := f.hash
	if f.packed != nil && acceptsGzip(r) {
		body = f.packed
		tag += "-gzip"
		h.Set("Content-Encoding", "gzip")
	}
	h.Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

func acceptsGzip(r *http.Request) bool {
	for entry := range strings.SplitSeq(strings.ToLower(r.Header.Get("Accept-Encoding")), ",") {
		coding, weight, weighted := strings.Cut(strings.ReplaceAll(entry, " ", ""), ";q=")
		if coding == "gzip" {
			q, _ := strconv.ParseFloat(weight, 64) // An unreadable weight counts as a refusal.
			return !weighted || q > 0
		}
	}
	return false
}
