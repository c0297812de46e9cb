package stackoverflow

import (
	"context"
	"iter"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
)

// index finds the threads that follow a post. Two links can lead to one question.
type index map[int64][]*thread

func (x index) add(id int64, t *thread) { x[id] = append(x[id], t) }

func (x index) chunks(size int) iter.Seq[[]int64] {
	return slices.Chunk(slices.Sorted(maps.Keys(x)), size)
}

// lookUp returns the posts of an index that exist.
func (r *round) lookUp(ctx context.Context, m method, x index) (items []item, err error) {
	for ids := range x.chunks(maxIDs) {
		reply, err := r.api.call(ctx, m, r.site, ids, url.Values{})
		if err != nil {
			return nil, err
		}
		if r.horizon == 0 {
			r.horizon = reply.date.Add(-overlap).Unix()
		}
		items = append(items, reply.Items...)
	}
	return items, nil
}

// listRecent passes on all that any thread of an index may not have seen.
func (r *round) listRecent(ctx context.Context, m method, x index, take func(item)) error {
	for ids := range x.chunks(maxIDs) {
		from := int64(math.MaxInt64)
		for _, id := range ids {
			for _, t := range x[id] {
				from = min(from, t.From)
			}
		}
		// A second early, in case the bound is not inclusive.
		query := url.Values{"filter": {"withbody"}, "fromdate": {strconv.FormatInt(from-1, 10)}}
		if err := r.list(ctx, m, ids, query, take); err != nil {
			return err
		}
	}
	return nil
}

// list passes on the items of a query, oldest first. If they are too many it
// pulls the horizon back, so that the next poll brings the rest.
func (r *round) list(ctx context.Context, m method, ids []int64, query url.Values, take func(item)) error {
	query.Set("sort", "creation")
	query.Set("order", "asc")
	reached := r.horizon
	for page := 1; page <= maxPages; page++ {
		query.Set("page", strconv.Itoa(page))
		reply, err := r.api.call(ctx, m, r.site, ids, query)
		if err != nil {
			return err
		}
		for _, i := range reply.Items {
			i.Body = plain(i.Body)
			reached = i.Created
			take(i)
		}
		if !reply.HasMore {
			return nil
		}
	}
	r.horizon = min(r.horizon, reached)
	return nil
}
