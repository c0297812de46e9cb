package routes

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

var errNoLink = errors.New("link: give the address")

func (s *server) ListLinks(w http.ResponseWriter, r *http.Request, params scrapperapi.ListLinksParams) {
	wanted, err := link.ParseTags([]string{params.Tag})
	if refused(w, scrapperapi.CodeBadTag, err) {
		return
	}
	subs, err := s.store.Subscriptions(r.Context(), params.TgChatID)
	if s.failed(w, r, err) {
		return
	}
	links := []scrapperapi.LinkResponse{}
	for _, sub := range subs {
		if len(wanted) == 0 || slices.Contains(sub.Tags, wanted[0]) {
			links = append(links, linkResponse(sub))
		}
	}
	reply(w, scrapperapi.ListLinksResponse{Links: links, Size: int32(len(links))})
}

func (s *server) AddLink(w http.ResponseWriter, r *http.Request, params scrapperapi.AddLinkParams) {
	body, filters, ok := readLink(w, r)
	if !ok {
		return
	}
	address, err := s.parser.Parse(body.Link)
	if refused(w, scrapperapi.CodeUnsupportedLink, err) {
		return
	}
	if s.failed(w, r, s.checkAliases(r.Context(), params.TgChatID, address)) {
		return
	}
	if sub, err := s.store.Track(r.Context(), params.TgChatID, address, body.Tags, filters); !s.failed(w, r, err) {
		s.tracked(address.Kind)
		reply(w, linkResponse(sub))
	}
}

func (s *server) ReplaceLink(w http.ResponseWriter, r *http.Request, params scrapperapi.ReplaceLinkParams) {
	body, filters, ok := readLink(w, r)
	if !ok {
		return
	}
	if sub, err := s.store.Replace(r.Context(), params.TgChatID, s.canonical(r.Context(), params.TgChatID, body.Link), body.Tags, filters); !s.failed(w, r, err) {
		reply(w, linkResponse(sub))
	}
}

func (s *server) RemoveLink(w http.ResponseWriter, r *http.Request, params scrapperapi.RemoveLinkParams) {
	body, ok := api.Decode[scrapperapi.RemoveLinkRequest](w, r)
	if !ok || lacksLink(w, body.Link) {
		return
	}
	if sub, err := s.store.Untrack(r.Context(), params.TgChatID, s.canonical(r.Context(), params.TgChatID, body.Link)); !s.failed(w, r, err) {
		reply(w, linkResponse(sub))
	}
}

// readLink returns a request with its tags made canonical, or answers with what is wrong in it.
func readLink(w http.ResponseWriter, r *http.Request) (body scrapperapi.AddLinkRequest, filters link.Filters, ok bool) {
	if body, ok = api.Decode[scrapperapi.AddLinkRequest](w, r); !ok || lacksLink(w, body.Link) {
		return body, filters, false
	}
	var err error
	if body.Tags, err = link.ParseTags(body.Tags); refused(w, scrapperapi.CodeBadTag, err) {
		return body, filters, false
	}
	filters, err = link.ParseFilters(body.Filters)
	return body, filters, !refused(w, scrapperapi.CodeBadFilter, err)
}

func lacksLink(w http.ResponseWriter, text string) bool {
	return strings.TrimSpace(text) == "" && refused(w, scrapperapi.CodeBadRequest, errNoLink)
}

func linkResponse(sub store.Subscription) scrapperapi.LinkResponse {
	return scrapperapi.LinkResponse{ID: sub.LinkID, URL: sub.URL, Tags: sub.Tags, Filters: sub.Filters}
}
