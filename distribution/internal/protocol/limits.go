package protocol

import (
	"cmp"
	"fmt"
	"time"
)

// MaxSettingsPerConnection bounds the different settings with which one connection compares.
const MaxSettingsPerConnection = 8

// Limits bound what clients can ask of a gateway. A field that is 0 takes its default.
type Limits struct {
	// Connections bounds the streams. The default is 50,000.
	Connections int
	// Subscriptions bounds those of one connection. The default is 1,000.
	Subscriptions int
	// ListEntries bounds the entries in the lists of all of one connection's
	// subscriptions. The default is 10,000.
	ListEntries int
	// Comparisons bounds the different settings, formats and scopes with which streams compare. The default is 64.
	Comparisons int
	// IDBytes bounds the ID of a subscription. The default is 128.
	IDBytes int
	// FrameBytes bounds a frame from a client. The default is 1 MiB.
	FrameBytes int
	// BacklogBytes is how far behind a client with conflate=false may stay. One that is
	// further behind is closed after 5 s in which it has not gained. The default is 16 MiB.
	BacklogBytes int
	// TotalBacklogBytes bounds the memory of all such backlogs. Past it, the clients that are
	// furthest behind are closed at once. The default is 256 MiB, or BacklogBytes if that is more.
	TotalBacklogBytes int
	// WriteTimeout is how long a client may take to accept one frame or reply. The
	// default is 10 s.
	WriteTimeout time.Duration
	// RequestRate bounds the requests a second on one WebSocket, after a burst of twice
	// Subscriptions. More are read later. The default is 100.
	RequestRate int
	// IPRate bounds the HTTP requests a second from one IPv4 address or IPv6 /64, and
	// IPConnections its streams. The defaults are 200 and 256.
	IPRate, IPConnections int
	// Loopback applies those two to this machine as well.
	Loopback bool
}

// CompleteLimits checks them, and fills in the defaults.
func CompleteLimits(l *Limits) error {
	if min(l.Connections, l.Subscriptions, l.ListEntries, l.IDBytes, l.FrameBytes, l.BacklogBytes) < 0 ||
		min(l.TotalBacklogBytes, l.Comparisons, l.RequestRate, l.IPRate, l.IPConnections) < 0 || l.WriteTimeout < 0 {
		return fmt.Errorf("a limit is negative: %+v", *l)
	}
	l.Connections = cmp.Or(l.Connections, 50_000)
	l.Subscriptions = cmp.Or(l.Subscriptions, 1000)
	l.ListEntries = cmp.Or(l.ListEntries, 10_000)
	l.Comparisons = cmp.Or(l.Comparisons, 64)
	l.IDBytes = cmp.Or(l.IDBytes, 128)
	l.FrameBytes = cmp.Or(l.FrameBytes, 1<<20)
	l.BacklogBytes = cmp.Or(l.BacklogBytes, 16<<20)
	l.TotalBacklogBytes = cmp.Or(l.TotalBacklogBytes, max(256<<20, l.BacklogBytes))
	l.WriteTimeout = cmp.Or(l.WriteTimeout, 10*time.Second)
	l.RequestRate = cmp.Or(l.RequestRate, 100)
	l.IPRate = cmp.Or(l.IPRate, 200)
	l.IPConnections = cmp.Or(l.IPConnections, 256)
	return nil
}
