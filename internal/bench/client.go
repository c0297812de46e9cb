package main

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// A client is one WebSocket. The same code reads from every system.
type client struct {
	socket *websocket.Conn
	text   bytes.Buffer
}

// connect subscribes, and returns once the server has said that it is done. The caller closes the socket.
func (s *server) connect(r *rig, markets []int) (*client, error) {
	request, acks := s.subscribe(markets)
	c, err := s.dial(r, request)
	if err != nil {
		return nil, err
	}
	if err := c.await(s.ack, acks); err != nil {
		c.socket.Close()
		return nil, err
	}
	return c, nil
}

var dialer = websocket.Dialer{HandshakeTimeout: waitTimeout, WriteBufferPool: new(sync.Pool), TLSClientConfig: trustOwn()}

func (s *server) dial(r *rig, request []byte) (*client, error) {
	socket, response, err := dialer.DialContext(r.ctx, s.url("ws", s.address, s.path), http.Header{keyHeader: {apiKey}})
	if err != nil {
		return nil, err
	}
	response.Body.Close()
	if err := socket.WriteMessage(websocket.TextMessage, request); err != nil {
		socket.Close()
		return nil, err
	}
	return &client{socket: socket}, nil
}

// connectAll connects n clients, each to its share of the book, with so many under way at once.
func (s *server) connectAll(r *rig, n, atOnce int) ([]*client, error) {
	clients, failures := make([]*client, n), make([]error, n)
	var group sync.WaitGroup
	for worker := range atOnce {
		group.Go(func() {
			for i := worker; i < n; i += atOnce {
				clients[i], failures[i] = s.connect(r, s.book.share(i))
			}
		})
	}
	group.Wait()
	r.onClear(func() { closeAll(clients) })
	for i, err := range failures {
		if err != nil {
			return nil, fmt.Errorf("client %d of %d: %w", i+1, n, err)
		}
	}
	return clients, nil
}

func closeAll(clients []*client) {
	for _, c := range clients {
		if c != nil {
			c.socket.Close()
		}
	}
}

// read adds a frame to the text.
func (c *client) read() error {
	_, frame, err := c.socket.NextReader()
	if err == nil {
		_, err = c.text.ReadFrom(frame)
	}
	return err
}

// await reads until it has seen a token n times.
func (c *client) await(token string, n int) error {
	if err := c.socket.SetReadDeadline(time.Now().Add(waitTimeout)); err != nil {
		return err
	}
	for seen := 0; seen < n; c.text.Reset() {
		if err := c.read(); err != nil {
			return fmt.Errorf("after %d of %d times %s: %w", seen, n, token, err)
		}
		seen += bytes.Count(c.text.Bytes(), []byte(token))
	}
	return c.socket.SetReadDeadline(time.Time{})
}
