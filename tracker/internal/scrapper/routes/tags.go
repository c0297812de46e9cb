package routes

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/link"
)

func (s *server) ListTags(w http.ResponseWriter, r *http.Request, params scrapperapi.ListTagsParams) {
	subs, err := s.store.Subscriptions(r.Context(), params.TgChatID)
	if s.failed(w, r, err) {
		return
	}
	counts := map[string]int{}
	for _, sub := range subs {
		for _, tag := range sub.Tags {
			counts[tag]++
		}
	}
	tags := []scrapperapi.Tag{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		tags = append(tags, scrapperapi.Tag{Name: name, Count: counts[name]})
	}
	reply(w, scrapperapi.ListTagsResponse{Tags: tags})
}

func (s *server) AddTag(w http.ResponseWriter, r *http.Request, params scrapperapi.AddTagParams) {
	body, ok := api.Decode[scrapperapi.TagRequest](w, r)
	if ok && !lacksLink(w, body.Link) && readTag(w, "tag", &body.Tag) {
		s.failed(w, r, s.store.AddTag(r.Context(), params.TgChatID, s.canonical(r.Context(), params.TgChatID, body.Link), body.Tag))
	}
}

func (s *server) RemoveTag(w http.ResponseWriter, r *http.Request, params scrapperapi.RemoveTagParams) {
	body, ok := api.Decode[scrapperapi.TagRequest](w, r)
	if ok && readTag(w, "tag", &body.Tag) {
		s.failed(w, r, s.store.RemoveTag(r.Context(), params.TgChatID, s.canonical(r.Context(), params.TgChatID, body.Link), body.Tag))
	}
}

func (s *server) RenameTag(w http.ResponseWriter, r *http.Request, params scrapperapi.RenameTagParams) {
	body, ok := api.Decode[scrapperapi.RenameTagRequest](w, r)
	if ok && readTag(w, "from", &body.From) && readTag(w, "to", &body.To) {
		s.failed(w, r, s.store.RenameTag(r.Context(), params.TgChatID, body.From, body.To))
	}
}

// readTag makes a field's tag canonical, or answers with what is wrong in it.
func readTag(w http.ResponseWriter, field string, tag *string) bool {
	tags, err := link.ParseTags([]string{*tag})
	if err == nil && len(tags) == 0 {
		err = fmt.Errorf("%s: give a tag", field)
	}
	if refused(w, scrapperapi.CodeBadTag, err) {
		return false
	}
	*tag = tags[0]
	return true
}
