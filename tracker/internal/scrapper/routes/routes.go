// Package routes serves the scrapper's HTTP contract from the store. Links, tags and
// filters are put in their canonical spelling on the way in.
package routes

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

type server struct {
	store   *store.Store
	parser  *link.Parser
	sources map[link.Kind]source.Source
	tracked func(link.Kind)
	logger  *slog.Logger
}

// New returns the routes, to be put behind api.Guard. They call tracked when a chat has gained a link.
func New(st *store.Store, parser *link.Parser, sources map[link.Kind]source.Source, tracked func(link.Kind), logger *slog.Logger) *http.ServeMux {
	return scrapperapi.NewMux(&server{st, parser, sources, tracked, logger}, api.BadParameter)
}

var refusals = []struct {
	err    error
	status int
	code   scrapperapi.ErrorCode
}{
	{store.ErrChatNotFound, http.StatusBadRequest, scrapperapi.CodeChatNotFound},
	{store.ErrLinkNotFound, http.StatusNotFound, scrapperapi.CodeLinkNotFound},
	{store.ErrTagNotFound, http.StatusNotFound, scrapperapi.CodeTagNotFound},
	{store.ErrAlreadyTracked, http.StatusBadRequest, scrapperapi.CodeLinkAlreadyTracked},
	{store.ErrTooManyLinks, http.StatusBadRequest, scrapperapi.CodeTooManyLinks},
	{store.ErrTooManyTags, http.StatusBadRequest, scrapperapi.CodeTooManyTags},
}

// failed answers with an error of the store, if there is one. If not, and nothing else
// is written, the reply is the contract's empty 200.
func (s *server) failed(w http.ResponseWriter, r *http.Request, err error) bool {
	if err == nil {
		return false
	}
	for _, refusal := range refusals {
		if !errors.Is(err, refusal.err) {
			continue
		}
		if refusal.code == scrapperapi.CodeChatNotFound && r.PathValue("id") != "" {
			refusal.status = http.StatusNotFound // The chat is what the path names.
		}
		api.Error(w, refusal.status, refusal.code, err.Error())
		return true
	}
	if r.Context().Err() == nil {
		s.logger.Error("a request failed", "route", r.Pattern, "error", err)
	}
	api.Error(w, http.StatusServiceUnavailable, scrapperapi.CodeInternal, "the database did not carry out the request: try again")
	return true
}

// refused answers 400 with an error in the request, if there is one.
func refused(w http.ResponseWriter, code scrapperapi.ErrorCode, err error) bool {
	if err != nil {
		api.Error(w, http.StatusBadRequest, code, err.Error())
	}
	return err != nil
}

func reply[T any](w http.ResponseWriter, body T) { httpx.JSON(w, http.StatusOK, body) }
