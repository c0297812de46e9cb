package reconcile_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/oddspine/oddspine/distribution/reconcile"
)

func ExampleRun() {
	writer, err := reconcile.NewRemoteWriter("127.0.0.1:7411")
	if err != nil {
		log.Fatal(err)
	}
	gateway, err := reconcile.NewGateway("127.0.0.1:7410")
	if err != nil {
		log.Fatal(err)
	}
	report := reconcile.Run(context.Background(), writer, []*reconcile.Gateway{gateway}, false)
	fmt.Println(report.Outcome, report.Differences)
}

func ExampleCompare() {
	// These come from GET /admin/cuts/912 and GET /v1/cuts/main/912.
	writer := strings.NewReader(`{"type":"cut","version":1,"shard":"main","position":912,"format":"fractional"}
{"market":"acme:m1","revision":907,"status":"open","selections":[{"id":"h","status":"active","back":[["3/2",null]]}]}
{"type":"end","markets":1}`)
	gateway := strings.NewReader(`{"type":"cut","version":1,"shard":"main","position":912,"instance":"K7Q2","format":"fractional"}
{"market":"acme:m1","revision":880,"status":"open","selections":[{"id":"h","status":"active","back":[["2/1",null]]}]}
{"type":"end","markets":1}`)

	c, err := reconcile.Compare(writer, gateway)
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range c.Differences {
		fmt.Printf("%s: %s is %s, not %s\n", d.Market, d.Field, d.Gateway, d.Writer)
	}
	// Output:
	// acme:m1: revision is 880, not 907
	// acme:m1: back is 3, not 2.5
}
