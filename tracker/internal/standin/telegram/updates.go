package telegram

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"
)

type update struct {
	ID         int64       `json:"update_id"`
	Message    *message    `json:"message,omitempty"`
	Membership *membership `json:"my_chat_member,omitempty"`
}

type message struct {
	ID      int    `json:"message_id"`
	Date    int64  `json:"date"`
	From    user   `json:"from"`
	Chat    chat   `json:"chat"`
	Text    string `json:"text,omitempty"`
	MovedTo int64  `json:"migrate_to_chat_id,omitempty"`
	Topic   int    `json:"message_thread_id,omitempty"`
	InTopic bool   `json:"is_topic_message,omitempty"`
}

type user struct {
	ID       int64  `json:"id"`
	IsBot    bool   `json:"is_bot"`
	Name     string `json:"first_name"`
	Username string `json:"username,omitempty"`
	Language string `json:"language_code,omitempty"`
}

type chat struct {
	ID   int64  `json:"id"`
	Type string `json:"type"`
}

type membership struct {
	Chat chat   `json:"chat"`
	From user   `json:"from"`
	Date int64  `json:"date"`
	Old  member `json:"old_chat_member"`
	New  member `json:"new_chat_member"`
}

type member struct {
	Status string `json:"status"`
	User   user   `json:"user"`
}

var me = user{ID: botID, IsBot: true, Name: "Link tracker", Username: Username}

func chatOf(id int64) chat {
	if id < 0 {
		return chat{ID: id, Type: "group"}
	}
	return chat{ID: id, Type: "private"}
}

// push queues an update. The lock is held.
func (s *Server) push(u update) {
	s.lastUpdate++
	u.ID = s.lastUpdate
	s.updates = append(s.updates, u)
}

func (s *Server) getUpdates(r *http.Request) (json.RawMessage, *refusal) {
	offset, _ := strconv.ParseInt(r.FormValue("offset"), 10, 64)
	seconds, _ := strconv.Atoi(r.FormValue("timeout"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	if limit < 1 || limit > 100 {
		limit = 100
	}
	var poll int
	s.change(func() {
		if s.webhook {
			return
		}
		s.poll++
		poll = s.poll
		s.updates = slices.DeleteFunc(s.updates, func(u update) bool { return u.ID < offset })
	})
	if poll == 0 {
		return nil, &refusal{Code: http.StatusConflict, Description: "Conflict: can't use getUpdates method while webhook is active"}
	}
	batch := []update{}
	replaced := false
	s.wait(time.Duration(min(seconds, 50))*time.Second, r.Context().Done(), func() bool {
		replaced = s.poll != poll
		batch = append(batch, s.updates[:min(limit, len(s.updates))]...)
		return replaced || s.closed || len(batch) > 0
	})
	if replaced {
		return nil, &refusal{Code: http.StatusConflict, Description: "Conflict: terminated by other getUpdates request"}
	}
	return s.encode(batch), nil
}

// SetWebhook makes getUpdates answer 409 until the bot calls deleteWebhook.
func (s *Server) SetWebhook() { s.change(func() { s.webhook = true }) }

// Unacknowledged counts the updates that the bot would be given again.
func (s *Server) Unacknowledged() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.updates)
}

// AwaitAcknowledged waits until the bot has acknowledged every update.
func (s *Server) AwaitAcknowledged() {
	s.t.Helper()
	if !s.wait(waitTimeout, nil, func() bool { return len(s.updates) == 0 }) {
		s.t.Fatalf("the bot left %d updates unacknowledged", s.Unacknowledged())
	}
}
