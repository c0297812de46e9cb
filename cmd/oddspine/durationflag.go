package main

import (
	"strings"
	"time"

	"github.com/oddspine/oddspine/internal/duration"
)

// setDuration is for pflag's Func, since its own duration flags know no days.
func setDuration(into *time.Duration) func(string) error {
	return func(text string) (err error) {
		*into, err = duration.Parse(text)
		return err
	}
}

// appendDurations is setDuration for a flag that may be repeated, or list several with commas.
func appendDurations(into *[]time.Duration) func(string) error {
	return func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			parsed, err := duration.Parse(text)
			if err != nil {
				return err
			}
			*into = append(*into, parsed)
		}
		return nil
	}
}
