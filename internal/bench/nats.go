package main

import (
	"errors"
	"fmt"
	"strings"

	nats "github.com/nats-io/nats-server/v2/server"
)

const natsHello = "CONNECT {\"verbose\":false}\r\n"

func natsServer(b book, size int) *server {
	return &server{
		provider: &provider{book: b, encode: func(dst []byte, update int) []byte {
			if update == 1 {
				dst = append(dst, natsHello...)
			}
			dst = fmt.Appendf(dst, "PUB %d %d\r\n", b.market(update), size)
			return append(b.appendPayload(dst, update, size), "\r\n"...)
		}},
		path: "/",
		ack:  "PONG",
		subscribe: func(markets []int) ([]byte, int) {
			request := []byte(natsHello)
			for i, market := range markets {
				request = fmt.Appendf(request, "SUB %d %d\r\n", market, i)
			}
			return append(request, "PING\r\n"...), 1
		},
	}
}

// runNATS serves plain subjects, with no JetStream, to WebSocket clients.
func runNATS() error {
	s, err := nats.NewServer(&nats.Options{
		Host: "127.0.0.1", Port: nats.RANDOM_PORT, NoLog: true, NoSigs: true, WriteDeadline: waitTimeout,
		Websocket: nats.WebsocketOpts{Host: "127.0.0.1", Port: nats.RANDOM_PORT, NoTLS: true},
	})
	if err != nil {
		return err
	}
	s.Start()
	if !s.ReadyForConnections(waitTimeout) {
		return errors.New("nats-server did not start")
	}
	fmt.Println("clients", strings.TrimPrefix(s.WebsocketURL(), "ws://"))
	fmt.Println("input", s.Addr())
	s.WaitForShutdown()
	return nil
}
