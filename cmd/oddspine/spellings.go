package main

import (
	"slices"

	"github.com/spf13/pflag"
)

// acceptSingulars lets each of these flags be given in the singular too, as its query parameter can be.
func acceptSingulars(flags *pflag.FlagSet, plurals ...string) {
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "type" {
			name = "market-type"
		}
		if slices.Contains(plurals, name+"s") {
			name += "s"
		}
		return pflag.NormalizedName(name)
	})
}
