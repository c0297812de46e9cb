package publisher_test

import (
	"context"
	"log"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/publisher"
)

func ExamplePublisher() {
	conn, err := nats.Connect(nats.DefaultURL, nats.MaxReconnects(-1))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	p, err := publisher.New(publisher.Config{NATS: conn, Shard: "main"})
	if err == nil {
		err = p.Run(context.Background())
	}
	log.Print(err)
}
