package houserules

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	fencedCode   = regexp.MustCompile("(?s)```.*?```")
	markdownLink = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\d _-]`)
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	checkout := os.DirFS("../..")
	prose := func(name string) string {
		content, _ := fs.ReadFile(checkout, name) // A folder has no text, and the caller has seen that it exists.
		return fencedCode.ReplaceAllString(string(content), "")
	}
	hasAnchor := func(name, anchor string) bool {
		for _, title := range heading.FindAllStringSubmatch(prose(name), -1) {
			if strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor {
				return true
			}
		}
		return false
	}
	links := 0
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "node_modules" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".md":
			return nil
		}
		for _, link := range markdownLink.FindAllStringSubmatch(prose(name), -1) {
			links++
			file, anchor, _ := strings.Cut(link[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(checkout, target); err != nil || anchor != "" && !hasAnchor(target, anchor) {
				t.Errorf("%s links to %s", name, link[1])
			}
		}
		return nil
	})
	if err != nil || links == 0 {
		t.Fatalf("found %d links: %v", links, err)
	}
}
