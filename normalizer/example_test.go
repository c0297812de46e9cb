package normalizer_test

import (
	"fmt"

	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/normalizer/fixture"
)

func ExampleMatcher() {
	m := normalizer.NewMatcher("main", nil)
	m.Observe("acme:7", &fixture.Fixture{Sport: "soccer", Home: "Leeds United", Away: "Hull City", Start: kickOff})
	m.Observe("bolt:x", &fixture.Fixture{Sport: "soccer", Home: "Hull", Away: "Leeds Utd", Start: kickOff + minute})
	m.Settle(1)
	link := m.Link("bolt:x")
	fmt.Println(link.Event, link.Swapped)
	// Output: c:main:soccer.leeds-united.hull-city.20261225T1500 true
}
