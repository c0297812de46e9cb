package ormstore

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

func (q queries) UpsertLink(ctx context.Context, address link.Address) (int64, error) {
	row := linkRow{Kind: address.Kind, URL: address.URL}
	_, err := q.db.NewInsert().Model(&row).Column("kind", "url").
		On("CONFLICT (url) DO UPDATE").Set("kind = excluded.kind").Returning("id").Exec(ctx)
	return row.ID, err
}

func (q queries) LockLinks(ctx context.Context, ids []int64) (map[int64]int64, error) {
	var rows []linkRow
	err := q.db.NewSelect().Model(&rows).Column("id", "lease").Where("id IN ?", bun.Tuple(ids)).Order("id").For("UPDATE").Scan(ctx)
	leases := make(map[int64]int64, len(rows))
	for _, row := range rows {
		leases[row.ID] = row.Lease
	}
	return leases, err
}

func (q queries) DeleteUnfollowed(ctx context.Context, ids []int64) error {
	followers := q.db.NewSelect().Model((*subscriptionRow)(nil)).Column("chat_id").Where("link_id = link.id")
	_, err := q.db.NewDelete().Model((*linkRow)(nil)).Where("id IN ?", bun.Tuple(ids)).Where("NOT EXISTS (?)", followers).Exec(ctx)
	return err
}

func (q queries) ClaimLinks(ctx context.Context, kind link.Kind, limit int, lease time.Duration) ([]store.Claim, error) {
	due := q.db.NewSelect().Model((*linkRow)(nil)).Column("id").Where("kind = ?", kind).Where("due_at <= now()").
		Order("due_at").Limit(int64(limit)).For("UPDATE SKIP LOCKED")
	since := q.db.NewSelect().Model((*subscriptionRow)(nil)).ColumnExpr("min(since)").Where("link_id = link.id").Where("link.polled_at IS NULL")
	var rows []linkRow
	// As an array, the ids are found once and then looked up by key, whatever the statistics say.
	err := q.db.NewUpdate().Model((*linkRow)(nil)).Set("lease = lease + 1").Set("due_at = ?", after(lease)).
		Where("id = ANY(ARRAY(?))", due).Returning("?Columns, now()").Returning("(?) AS since", since).Scan(ctx, &rows)
	if err != nil {
		return nil, err
	}
	claims := make([]store.Claim, len(rows))
	for i, row := range rows {
		claims[i] = store.Claim{
			LinkID: row.ID, Lease: row.Lease, Address: link.Address{Kind: row.Kind, URL: row.URL},
			Cursor: row.Cursor, Failures: row.Failures, At: row.Now, LastPoll: row.PolledAt, Since: row.Since,
		}
	}
	return claims, nil
}

func (q queries) ReleaseLinks(ctx context.Context, outcomes []store.Outcome) error {
	rows := make([]releaseRow, len(outcomes))
	for i, o := range outcomes {
		rows[i] = releaseRow{ID: o.Claim.LinkID, Cursor: o.Cursor, Failures: o.Failures, Seconds: o.Delay.Seconds()}
		if o.Cursor != nil {
			rows[i].PolledAt = o.Claim.At
		}
	}
	_, err := q.db.NewUpdate().With("outcome", q.db.NewValues(&rows)).Model((*linkRow)(nil)).Table("outcome").
		Set("lease = lease + 1").
		Set("due_at = now() + make_interval(secs => outcome.seconds)").
		Set("failures = outcome.failures").
		Set("cursor = coalesce(outcome.cursor, link.cursor)").
		Set("polled_at = coalesce(outcome.polled_at, link.polled_at)").
		Where("link.id = outcome.id").Exec(ctx)
	return err
}
