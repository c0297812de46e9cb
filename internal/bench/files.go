package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// readWithBetfairData goes through every update of every market, and does nothing with them.
const readWithBetfairData = `
import sys, betfair_data
for file in betfair_data.Files(sys.argv[1:]):
    for market in file:
        pass
`

// files times normalize on Betfair's own bzip2 files, beside the last release and the package betfair-data.
func files(r *rig) error {
	const final, table = "normalize --final on bzip2 files, s", "normalize -o x.parquet on bzip2 files, s"
	if os.Getenv("ODDSPINE_RECORDINGS") == "" {
		fmt.Fprintln(r.progress, "files: left out, as ODDSPINE_RECORDINGS names no folder")
		return nil
	}
	paths, err := r.download()
	if err != nil {
		return err
	}
	ours, err := r.timeNormalize(final, 1.5, append([]string{"--final"}, paths...))
	if err != nil {
		return err
	}
	if r.python != "" {
		theirs, err := r.timeCommand(r.python, append([]string{"-c", readWithBetfairData}, paths...))
		if err != nil {
			return err
		}
		r.report.add(final, "betfair-data", theirs)
		r.report.judge(final, "speed beside betfair-data", theirs/ours, atLeast(2))
	}
	_, err = r.timeNormalize(table, 4, append([]string{"-o", filepath.Join(r.dir, "x.parquet")}, paths...))
	return err
}

// download lays out copies of the recordings that Betfair sells, which betfair-data can read too.
func (r *rig) download() (paths []string, err error) {
	originals, err := filepath.Glob(filepath.Join(os.Getenv("ODDSPINE_RECORDINGS"), "betfair", "pro-*.bz2"))
	if len(originals) == 0 {
		return nil, fmt.Errorf("ODDSPINE_RECORDINGS has no betfair/pro-*.bz2: %w", err)
	}
	for i := range r.downloadCopies * len(originals) {
		data, err := os.ReadFile(originals[i%len(originals)])
		path := filepath.Join(r.dir, strconv.Itoa(i)+".bz2")
		if err == nil {
			err = os.WriteFile(path, data, 0o600)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (r *rig) timeNormalize(work string, target float64, args []string) (seconds float64, err error) {
	ours, theirs, err := besideRelease(r, func(name string) (float64, error) {
		seconds, err := r.timeCommand(r.binary, append([]string{"normalize"}, args...))
		r.report.add(work, name, seconds)
		return seconds, err
	})
	if err == nil {
		r.report.judge(work, "speed beside the last release", theirs/ours, atLeast(target))
	}
	return ours, err
}

func (r *rig) timeCommand(binary string, args []string) (seconds float64, err error) {
	began := time.Now()
	if said, err := exec.CommandContext(r.ctx, binary, args...).CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w: %.500s", binary, err, said)
	}
	return time.Since(began).Seconds(), nil
}
