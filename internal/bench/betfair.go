package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
)

var betfairFigures = regexp.MustCompile(`([\d.]+) MB/s\s+([\d.]+) baseline-MB/s`)

// betfair runs the product's own benchmark of `normalize --final` on one core. It alternates with encoding/json by itself.
func betfair(r *rig) error {
	const work = "Betfair recordings on one core, MB/s"
	if os.Getenv("ODDSPINE_RECORDINGS") == "" {
		fmt.Fprintln(r.progress, "betfair: left out, as ODDSPINE_RECORDINGS names no folder")
		return nil
	}
	said, err := exec.CommandContext(r.ctx, "go", "test", "-C", checkout, "./replay",
		"-run", "^$", "-bench", "BetfairRecordings", "-cpu", "1", "-benchtime", r.period.String()).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, said)
	}
	match := betfairFigures.FindSubmatch(said)
	if match == nil {
		return fmt.Errorf("the benchmark gave no figures:\n%s", said)
	}
	var rates [2]float64
	for i, name := range []string{oddspine, "encoding/json"} {
		if rates[i], err = strconv.ParseFloat(string(match[i+1]), 64); err != nil {
			return err
		}
		r.report.add(work, name, rates[i])
	}
	r.report.judge(work, "ratio", rates[0]/rates[1], atLeast(6))
	return nil
}
