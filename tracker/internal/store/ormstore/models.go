package ormstore

import (
	"time"

	"github.com/uptrace/bun"

	"github.com/oddspine/oddspine/tracker/internal/link"
)

type chatRow struct {
	bun.BaseModel `bun:"table:chats,alias:chat"`

	ID         int64 `bun:",pk"`
	Mode       string
	DigestTime string
	TimeZone   string
	Language   string
}

type linkRow struct {
	bun.BaseModel `bun:"table:links,alias:link"`

	ID       int64 `bun:",pk,autoincrement"`
	Kind     link.Kind
	URL      string
	Cursor   []byte
	PolledAt time.Time `bun:",nullzero"`
	DueAt    time.Time `bun:",nullzero"`
	Lease    int64
	Failures int

	Now   time.Time `bun:",scanonly"`
	Since time.Time `bun:",scanonly"`
}

type subscriptionRow struct {
	bun.BaseModel `bun:"table:subscriptions,alias:subscription"`

	ChatID  int64     `bun:",pk"`
	LinkID  int64     `bun:",pk"`
	Tags    []string  `bun:",array"`
	Filters []string  `bun:",array"`
	Since   time.Time `bun:",nullzero"`

	Link *linkRow `bun:"rel:belongs-to,join:link_id=id"`
}

type parcelRow struct {
	bun.BaseModel `bun:"table:outbox,alias:parcel"`

	ID       int64 `bun:",pk,autoincrement"`
	LinkID   int64
	Version  int
	Payload  string
	DueAt    time.Time `bun:",nullzero"`
	Attempts int
	Rejected bool
}

// releaseRow is one line of the values from which links are updated in bulk.
type releaseRow struct {
	ID       int64
	Cursor   []byte
	PolledAt time.Time `bun:",nullzero"`
	Failures int
	Seconds  float64
}
