package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/centrifugal/centrifuge"
)

func centrifugeServer(b book, size int) *server {
	return &server{
		provider: &provider{book: b, encode: func(dst []byte, update int) []byte {
			return append(b.appendPayload(dst, update, size), '\n')
		}},
		path: "/",
		ack:  `"subscribe":`,
		subscribe: func(markets []int) ([]byte, int) {
			request := []byte(`{"id":1,"connect":{}}`)
			for i, market := range markets {
				request = fmt.Appendf(request, "\n"+`{"id":%d,"subscribe":{"channel":"%d"}}`, i+2, market)
			}
			return request, len(markets)
		},
	}
}

// runCentrifuge publishes each line that it is sent on its market's channel, with history on.
func runCentrifuge(tuned bool) error {
	// The queue is as long as Oddspine's, and no pong is awaited, since clients here only read.
	node, err := centrifuge.New(centrifuge.Config{ClientQueueMaxSize: 16 << 20})
	if err != nil {
		return err
	}
	reply := centrifuge.ConnectReply{Credentials: &centrifuge.Credentials{}}
	sockets := centrifuge.WebsocketConfig{WriteTimeout: waitTimeout, PingPongConfig: centrifuge.PingPongConfig{PongTimeout: -1}}
	publishers := 1
	if tuned {
		reply.WriteDelay, reply.WriteWithTimer, reply.MaxMessagesInFrame = 20*time.Millisecond, true, -1
		sockets.UseWriteBufferPool, publishers = true, 8
	}
	node.OnConnecting(func(context.Context, centrifuge.ConnectEvent) (centrifuge.ConnectReply, error) { return reply, nil })
	node.OnConnect(func(client *centrifuge.Client) {
		client.OnSubscribe(func(_ centrifuge.SubscribeEvent, answer centrifuge.SubscribeCallback) {
			answer(centrifuge.SubscribeReply{}, nil)
		})
	})
	if err := node.Run(); err != nil {
		return err
	}
	clients, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	failed := make(chan error, publishers+2)
	go func() { failed <- http.Serve(clients, centrifuge.NewWebsocketHandler(node, sockets)) }()
	fmt.Println("clients", clients.Addr())

	queues := make([]chan []byte, publishers)
	for i := range queues {
		queues[i] = make(chan []byte, 1024)
		go func() { failed <- publishAll(node, queues[i]) }()
	}
	go func() {
		failed <- takeInput(func(_ net.Conn, line []byte) error {
			queues[payloadMarket(line)%publishers] <- bytes.Clone(line)
			return nil
		})
	}()
	return <-failed
}

func publishAll(node *centrifuge.Node, payloads <-chan []byte) error {
	history := centrifuge.WithHistory(100, time.Minute)
	for payload := range payloads {
		if _, err := node.Publish(strconv.Itoa(payloadMarket(payload)), payload, history); err != nil {
			return err
		}
	}
	return nil
}

func payloadMarket(payload []byte) int {
	market, _ := number(payload[len("{"+marketKey):])
	return market
}

// takeInput waits for the provider, and hands over each of its lines.
func takeInput(handle func(link net.Conn, line []byte) error) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("input", listener.Addr())
	link, err := listener.Accept()
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(bufio.NewReaderSize(link, 64<<10))
	for lines.Scan() {
		if err := handle(link, lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}
