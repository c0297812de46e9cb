package log

import (
	"fmt"

	"github.com/oddspine/oddspine/internal/pack"
)

// Lease names the writer that owns a log. Every record is published on
// condition that the lease is still the last message on its subject.
type Lease struct {
	Term uint64
	// Store identifies the writer's store. Owner says where it runs, for people.
	Store, Owner string
	State        LeaseState
	// Embedded is set if NATS runs in the writer's own process, and so cannot outlive it.
	Embedded bool
	// HasPredecessor is set if another writer came before, whose control state this one must find.
	HasPredecessor bool
}

// LeaseState says who may take a lease. The values are stored.
type LeaseState uint8

const (
	// Held goes only to the same store, or once it has lapsed to a standby.
	Held LeaseState = iota
	// Stopped is a lease whose writer has ended. A standby need not wait for it.
	Stopped
	// Released has been handed off. Any writer may take it.
	Released
)

// Pack returns the lease as a message.
func (l Lease) Pack() []byte {
	data := pack.Text(pack.Text(pack.Uint([]byte{formatVersion}, l.Term), l.Store), l.Owner)
	return pack.Bool(pack.Bool(append(data, byte(l.State)), l.Embedded), l.HasPredecessor)
}

// ParseLease reads what Pack returns.
func ParseLease(data []byte) (Lease, error) {
	r := pack.NewReader(data)
	checkVersion(&r, oldestFormat)
	l := Lease{Term: r.Uint(), Store: r.Text(), Owner: r.Text(), State: LeaseState(r.Byte()), Embedded: r.Bool(), HasPredecessor: r.Bool()}
	if r.Err() != nil {
		return Lease{}, fmt.Errorf("log lease: %w", r.Err())
	}
	return l, nil
}
