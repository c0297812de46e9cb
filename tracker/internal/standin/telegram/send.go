package telegram

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxCharacters = 4096
	maxRawBytes   = 32768
	// maxEntities is how many pieces of markup Telegram keeps. It drops the
	// rest without a word, which would hide the fault from a test.
	maxEntities = 100
)

// Message is what the bot sent.
type Message struct {
	// Text is what the user sees, and Raw has the markup.
	Text, Raw string
	// Links are the targets of the text's links.
	Links []string
	// ForceReply says that the user's client opens a reply to the message.
	ForceReply bool
	// Topic is 0 for the general one, and outside a forum.
	Topic int
}

func (s *Server) sendMessage(r *http.Request) (result json.RawMessage, refused *refusal) {
	id, _ := strconv.ParseInt(r.FormValue("chat_id"), 10, 64)
	sent, malformed := readMessage(r)
	s.change(func() {
		if refused = s.refuse(id, sent.Topic); refused == nil {
			refused = malformed
		}
		if refused != nil {
			return
		}
		s.lastID++
		s.chats[id].messages = append(s.chats[id].messages, sent)
		result = s.encode(message{ID: s.lastID, Date: time.Now().Unix(), From: me, Chat: chatOf(id), Text: sent.Text})
	})
	return result, refused
}

func readMessage(r *http.Request) (Message, *refusal) {
	raw := r.FormValue("text")
	m := Message{Text: raw, Raw: raw, ForceReply: strings.Contains(r.FormValue("reply_markup"), `"force_reply":true`)}
	m.Topic, _ = strconv.Atoi(r.FormValue("message_thread_id"))
	if !utf8.ValidString(raw) {
		return m, badRequest("strings must be encoded in UTF-8")
	}
	if len(raw) > maxRawBytes {
		return m, badRequest("text is too long")
	}
	switch strings.ToLower(r.FormValue("parse_mode")) {
	case "":
	case "html":
		parsed, err := parseHTML(raw)
		if err != nil {
			return m, badRequest("can't parse entities: " + err.Error())
		}
		if parsed.entities > maxEntities {
			return m, badRequest("ENTITIES_TOO_LONG")
		}
		m.Text = parsed.text.String()
		m.Links = parsed.links
	default:
		return m, badRequest("unsupported parse_mode")
	}
	m.Text = strings.TrimSpace(m.Text)
	switch {
	case m.Text == "":
		return m, badRequest("message text is empty")
	case utf8.RuneCountInString(m.Text) > maxCharacters:
		return m, badRequest("message is too long")
	}
	return m, nil
}

// refuse says why no message may go to a chat now. The lock is held.
func (s *Server) refuse(id int64, topic int) *refusal {
	if left := time.Until(s.limited); left > 0 {
		s.early++
		return tooManyRequests(int(left/time.Second) + 1)
	}
	if len(s.script) > 0 {
		next := s.script[0]
		s.script = s.script[1:]
		s.limited = time.Now().Add(time.Duration(next.Parameters.RetryAfter) * time.Second)
		return next
	}
	state := s.chats[id]
	switch {
	case state == nil:
		return badRequest("chat not found")
	case state.movedTo != 0:
		moved := badRequest("group chat was upgraded to a supergroup chat")
		moved.Parameters.MovedTo = state.movedTo
		return moved
	case state.restricted:
		return badRequest("not enough rights to send text messages to the chat")
	case state.shut[topic] != "":
		return badRequest(state.shut[topic])
	case state.blocked:
		state.forbidden++
		return &refusal{Code: http.StatusForbidden, Description: "Forbidden: bot was blocked by the user"}
	}
	return nil
}

func tooManyRequests(seconds int) *refusal {
	return &refusal{
		Code:        http.StatusTooManyRequests,
		Description: fmt.Sprintf("Too Many Requests: retry after %d", seconds),
		Parameters:  parameters{RetryAfter: seconds},
	}
}

// Limit answers the next sendMessage with a 429, and every other one that comes
// within so many seconds of it.
func (s *Server) Limit(seconds int) {
	s.change(func() { s.script = append(s.script, tooManyRequests(seconds)) })
}

// Early counts the messages that did not wait as a 429 had told them to.
func (s *Server) Early() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.early
}

// Fail answers the next calls of sendMessage, so many of them, with an HTTP status.
func (s *Server) Fail(calls, status int) {
	s.change(func() {
		for range calls {
			s.script = append(s.script, &refusal{Code: status, Description: http.StatusText(status)})
		}
	})
}
