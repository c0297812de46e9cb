package routes

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"
	_ "time/tzdata" // A container may have no zones of its own.

	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

var (
	clockTime   = regexp.MustCompile(`^([01][0-9]|2[0-3]):[0-5][0-9]$`)
	zoneName    = regexp.MustCompile(`^[A-Z][\w+-]{0,31}(/[\w+-]{1,32}){0,2}$`)
	languageTag = regexp.MustCompile(`^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8}){0,3}$`)
)

func (s *server) RegisterChat(w http.ResponseWriter, r *http.Request, chat int64) {
	if chat == 0 { // The bot would refuse every update that named it, for the other chats too.
		refused(w, scrapperapi.CodeBadRequest, errors.New("id: no chat has the id 0"))
		return
	}
	s.failed(w, r, s.store.Register(r.Context(), chat))
}

func (s *server) DeleteChat(w http.ResponseWriter, r *http.Request, chat int64) {
	s.failed(w, r, s.store.Unregister(r.Context(), chat))
}

func (s *server) MoveChat(w http.ResponseWriter, r *http.Request, chat int64) {
	body, ok := api.Decode[scrapperapi.MoveChatRequest](w, r)
	if !ok {
		return
	}
	if body.To == 0 {
		refused(w, scrapperapi.CodeBadRequest, errors.New("to: give the chat's new id"))
		return
	}
	s.failed(w, r, s.store.Move(r.Context(), chat, body.To))
}

func (s *server) GetSettings(w http.ResponseWriter, r *http.Request, chat int64) {
	if c, err := s.store.Settings(r.Context(), chat); !s.failed(w, r, err) {
		reply(w, scrapperapi.Settings{Mode: scrapperapi.Mode(c.Mode), DigestTime: c.DigestTime, TimeZone: c.TimeZone, Language: c.Language})
	}
}

func (s *server) PutSettings(w http.ResponseWriter, r *http.Request, chat int64) {
	body, ok := api.Decode[scrapperapi.Settings](w, r)
	if !ok || refused(w, scrapperapi.CodeBadSettings, checkSettings(body)) {
		return
	}
	settings := store.Settings{Mode: string(body.Mode), DigestTime: body.DigestTime, TimeZone: body.TimeZone, Language: body.Language}
	if !s.failed(w, r, s.store.SetSettings(r.Context(), chat, settings)) {
		reply(w, body)
	}
}

func checkSettings(s scrapperapi.Settings) error {
	switch {
	case !s.Mode.Valid():
		return fmt.Errorf("mode: %.40q is neither instant nor digest", s.Mode)
	case s.DigestTime != "" && !clockTime.MatchString(s.DigestTime):
		return fmt.Errorf("digestTime: %.40q is not a time from 00:00 to 23:59", s.DigestTime)
	case s.TimeZone != "" && !isZone(s.TimeZone):
		return fmt.Errorf("timeZone: %.40q is not an IANA name, such as Europe/Moscow", s.TimeZone)
	case s.Language != "" && !languageTag.MatchString(s.Language):
		return fmt.Errorf("language: %.40q is not a language tag, such as ru or en-GB", s.Language)
	}
	return nil
}

// isZone leaves out names such as Local and localtime, which differ between machines.
func isZone(name string) bool {
	if name == "Local" || !zoneName.MatchString(name) {
		return false
	}
	_, err := time.LoadLocation(name)
	return err == nil
}
