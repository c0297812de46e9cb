package sqlstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

func (q queries) UpsertLink(ctx context.Context, address link.Address) (id int64, err error) {
	err = q.db.QueryRow(ctx, `
		INSERT INTO links (kind, url) VALUES ($1, $2)
		ON CONFLICT (url) DO UPDATE SET kind = excluded.kind RETURNING id`, address.Kind, address.URL).Scan(&id)
	return id, err
}

func (q queries) LockLinks(ctx context.Context, ids []int64) (map[int64]int64, error) {
	rows, _ := q.db.Query(ctx, `SELECT id, lease FROM links WHERE id = ANY($1) ORDER BY id FOR UPDATE`, ids)
	leases := make(map[int64]int64, len(ids))
	var id, lease int64
	_, err := pgx.ForEachRow(rows, []any{&id, &lease}, func() error {
		leases[id] = lease
		return nil
	})
	return leases, err
}

func (q queries) DeleteUnfollowed(ctx context.Context, ids []int64) error {
	return q.exec(ctx, `DELETE FROM links WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM subscriptions WHERE link_id = links.id)`, ids)
}

func (q queries) ClaimLinks(ctx context.Context, kind link.Kind, limit int, lease time.Duration) ([]store.Claim, error) {
	// As an array, the ids are found once and then looked up by key, whatever the statistics say.
	rows, _ := q.db.Query(ctx, `
		UPDATE links SET lease = lease + 1, due_at = now() + $3::interval
		WHERE id = ANY(ARRAY(
			SELECT id FROM links WHERE kind = $1 AND due_at <= now()
			ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED))
		RETURNING id, lease, kind, url, cursor, failures, now(), polled_at,
			(SELECT min(since) FROM subscriptions WHERE link_id = links.id AND links.polled_at IS NULL)`, kind, limit, lease)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (c store.Claim, err error) {
		err = row.Scan(&c.LinkID, &c.Lease, &c.Address.Kind, &c.Address.URL, &c.Cursor, &c.Failures, &c.At,
			(*zeronull.Timestamptz)(&c.LastPoll), (*zeronull.Timestamptz)(&c.Since))
		return c, err
	})
}

func (q queries) ReleaseLinks(ctx context.Context, outcomes []store.Outcome) error {
	n := len(outcomes)
	ids := make([]int64, n)
	cursors := make([][]byte, n)
	began := make([]time.Time, n)
	failures := make([]int, n)
	delays := make([]time.Duration, n)
	for i, o := range outcomes {
		ids[i] = o.Claim.LinkID
		cursors[i] = o.Cursor
		began[i] = o.Claim.At
		failures[i] = o.Failures
		delays[i] = o.Delay
	}
	return q.exec(ctx, `
		UPDATE links SET lease = lease + 1, due_at = now() + o.delay, failures = o.failures,
			cursor = coalesce(o.cursor, links.cursor),
			polled_at = CASE WHEN o.cursor IS NULL THEN polled_at ELSE o.began END
		FROM unnest($1::bigint[], $2::bytea[], $3::timestamptz[], $4::integer[], $5::interval[]) AS o (id, cursor, began, failures, delay)
		WHERE links.id = o.id`, ids, cursors, began, failures, delays)
}
