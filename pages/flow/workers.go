package flow

import (
	"errors"
	"slices"
	"sync"

	"github.com/oddspine/oddspine/pages"
)

// maxCommitBytes bounds the text that one commit holds, give or take a page for each worker. The
// bound on a batch does not, because a short message can bring out a long stored body.
const maxCommitBytes = 16 << 20

// sighting is a decoded message.
type sighting struct {
	page   pages.Page
	worker int
	fault  error
}

func (f *flow) eachWorker(work func(worker int)) {
	var group sync.WaitGroup
	for worker := 1; worker < f.workers; worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}

func (f *flow) decodeAll(batch []message) []sighting {
	sightings := make([]sighting, len(batch))
	f.eachWorker(func(worker int) {
		for i := len(batch) * worker / f.workers; i < len(batch)*(worker+1)/f.workers; i++ {
			s := sighting{worker: nobody}
			if s.page, s.fault = decode(batch[i], f.maxRecordBytes); s.fault == nil {
				s.worker = f.part.worker(s.page.URL, f.workers)
			}
			sightings[i] = s
		}
	})
	return sightings
}

// mergeSome merges the first count sightings, at least one, and returns the records that they give,
// in the input's order. It leaves the state as it was.
func (f *flow) mergeSome(sightings []sighting) (records []pages.Page, count int, err error) {
	results := make([]*pages.Page, len(sightings))
	reached := make([]int, f.workers)
	errs := make([]error, f.workers)
	f.eachWorker(func(worker int) { reached[worker], errs[worker] = f.mergeShare(worker, sightings, results) })
	if err := errors.Join(errs...); err != nil {
		return nil, 0, err
	}
	count = slices.Min(reached)
	records = make([]pages.Page, 0, count)
	for _, merged := range results[:count] {
		if merged != nil {
			records = append(records, *merged)
		}
	}
	return records, count, nil
}

// mergeShare fills in one worker's results, up to the index that it returns.
func (f *flow) mergeShare(worker int, sightings []sighting, results []*pages.Page) (reached int, err error) {
	ingestor := pages.NewIngestor()
	loaded := map[string]bool{}
	room := maxCommitBytes / f.workers
	for i, s := range sightings {
		if s.worker != worker {
			continue
		}
		if room <= 0 {
			return i, nil
		}
		if url := s.page.URL; !loaded[url] {
			loaded[url] = true
			held, found, err := f.state.get(url)
			if err == nil && found {
				err = restore(ingestor, held)
			}
			if err != nil {
				return i, err
			}
			room -= len(held.Body)
		}
		if results[i], err = ingestor.Process(s.page); err != nil {
			return i, err
		}
		if merged := results[i]; merged != nil {
			room -= len(merged.URL) + len(merged.Body)
		}
	}
	return len(sightings), nil
}

// restore gives an Ingestor the two sightings that a merge comes down to, its last and its first.
func restore(ingestor *pages.Ingestor, merged pages.Page) error {
	if _, err := ingestor.Process(merged); err != nil {
		return err
	}
	_, err := ingestor.Process(pages.Page{URL: merged.URL, SeenAt: merged.FirstSeenAt, PublishedAt: merged.PublishedAt})
	return err
}
