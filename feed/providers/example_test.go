package providers_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
)

// printer is a feed.Sink that decodes what it is given.
type printer struct{ decoder feed.Decoder }

func (printer) Up(stream string) { fmt.Println(stream, "begins") }

func (p printer) Down(stream, cause string) {
	p.decoder.Disconnect(stream)
	fmt.Println(cause)
}

func (p printer) Deliver(payload *feed.Payload) error {
	_, err := p.decoder.Decode(payload)
	fmt.Println("line", payload.Line, "is readable:", err == nil)
	return nil
}

func ExampleRecording_Read() {
	recording := providers.Recording{
		Paths: []string{"-"},
		Stdin: strings.NewReader("garbled\n" + `{"op":"mcm","pt":1800000000000,"mc":[{"id":"1.23"}]}`),
	}
	err := recording.Read(context.Background(), func(kind string) (feed.Sink, error) {
		fmt.Println("found", kind)
		decoder, err := providers.NewDecoder(kind, true)
		return printer{decoder}, err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// found betfair
	// stdin begins
	// line 1 is readable: false
	// line 2 is readable: true
	// end of recording
}

func ExampleOpen() {
	provider, err := providers.Open(providers.Config{Kind: "native", Target: "wss://pricing.example/odds?key=secret"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(provider.Target, provider.TTL, provider.Recorded)
	// Output: wss://pricing.example/***?key=*** 10s false
}
