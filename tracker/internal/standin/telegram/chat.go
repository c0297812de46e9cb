package telegram

import (
	"slices"
	"strings"
	"time"
)

type chatState struct {
	messages   []Message
	read       int
	blocked    bool
	forbidden  int
	movedTo    int64
	restricted bool
	// shut has the reason for which a topic takes no message.
	shut map[int]string
}

// Chat is one user's view of a chat with the bot. Its methods that wait fail
// the test when the bot takes too long, so they belong on the test's goroutine.
type Chat struct {
	ID int64

	s     *Server
	from  user
	state *chatState
	topic int
}

// Chat opens a chat, a group if id is negative, as a user whose client has a
// language such as "en" or "ru".
func (s *Server) Chat(id int64, language string) *Chat {
	c := &Chat{ID: id, s: s, from: user{ID: max(id, -id), Name: "User", Language: language}}
	s.change(func() {
		if s.chats[id] == nil {
			s.chats[id] = &chatState{shut: map[int]string{}}
		}
		c.state = s.chats[id]
	})
	return c
}

// Member returns the same group as another user sees it.
func (c *Chat) Member(id int64, language string) *Chat {
	return &Chat{ID: c.ID, s: c.s, state: c.state, from: user{ID: id, Name: "Member", Language: language}}
}

// Say sends the bot a message. An empty text is a message without one, such as a sticker.
func (c *Chat) Say(text string) { c.post(message{Text: text}) }

func (c *Chat) post(m message) {
	c.s.change(func() {
		c.s.lastID++
		m.ID = c.s.lastID
		m.Date = time.Now().Unix()
		m.From = c.from
		m.Topic = c.topic
		m.InTopic = c.topic != 0
		m.Chat = chatOf(c.ID)
		c.s.push(update{Message: &m})
	})
}

// Next waits for the first of the bot's messages that it has not returned yet.
func (c *Chat) Next() (m Message) {
	c.s.t.Helper()
	arrived := c.s.wait(waitTimeout, nil, func() bool {
		if c.state.read == len(c.state.messages) {
			return false
		}
		m = c.state.messages[c.state.read]
		c.state.read++
		return true
	})
	if !arrived {
		c.s.t.Fatalf("the bot sent chat %d no further message; so far: %+v", c.ID, c.Messages())
	}
	return m
}

// Ask says a text and returns the next message.
func (c *Chat) Ask(text string) Message {
	c.s.t.Helper()
	c.Say(text)
	return c.Next()
}

// Await reads on until a message holds a text, and returns that message.
func (c *Chat) Await(text string) Message {
	c.s.t.Helper()
	for {
		if m := c.Next(); strings.Contains(m.Text, text) {
			return m
		}
	}
}

// Messages returns all that the bot has sent to the chat.
func (c *Chat) Messages() []Message {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	return slices.Clone(c.state.messages)
}

// Forbid makes sendMessage answer 403, with no update to warn the bot.
func (c *Chat) Forbid() { c.s.change(func() { c.state.blocked = true }) }

// Forbidden counts the messages that were answered with a 403.
func (c *Chat) Forbidden() int {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	return c.state.forbidden
}

// Block is Forbid, with the my_chat_member update that reports it.
func (c *Chat) Block() { c.setStatus("member", "kicked") }

// Unblock undoes Block or Forbid, and reports it.
func (c *Chat) Unblock() { c.setStatus("kicked", "member") }

func (c *Chat) setStatus(was, is string) {
	c.s.change(func() {
		c.state.blocked = is == "kicked"
		c.s.push(update{Membership: &membership{
			Chat: chatOf(c.ID), From: c.from, Date: time.Now().Unix(),
			Old: member{Status: was, User: me}, New: member{Status: is, User: me},
		}})
	})
}

// Move gives a group a new id and returns it under that id. The bot learns of
// it from the migrate_to_chat_id of its next sendMessage, or from AnnounceMove.
func (c *Chat) Move(to int64) *Chat {
	moved := c.s.Chat(to, c.from.Language)
	moved.from = c.from
	c.s.change(func() { c.state.movedTo = to })
	return moved
}

// AnnounceMove sends the service message that tells of a group's new id.
func (c *Chat) AnnounceMove(to int64) { c.post(message{MovedTo: to}) }

// Restrict takes away the bot's right to write, or gives it back, with no update to tell of it.
func (c *Chat) Restrict(restricted bool) { c.s.change(func() { c.state.restricted = restricted }) }

// In returns the same group as someone sees it who writes in a topic. The general topic is 0.
func (c *Chat) In(topic int) *Chat {
	within := *c
	within.topic = topic
	return &within
}

// CloseTopic makes the topic refuse messages.
func (c *Chat) CloseTopic() { c.s.change(func() { c.state.shut[c.topic] = "TOPIC_CLOSED" }) }

// DeleteTopic makes the topic unknown.
func (c *Chat) DeleteTopic() {
	c.s.change(func() { c.state.shut[c.topic] = "message thread not found" })
}

// ReopenTopic undoes CloseTopic.
func (c *Chat) ReopenTopic() { c.s.change(func() { delete(c.state.shut, c.topic) }) }
