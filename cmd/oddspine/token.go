package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/config"
)

func newTokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print a JWT for a gateway, signed with the secret in its file",
		Example: `  export ` + tokenVariable + `=$(oddspine token --config oddspine.yaml --check)
  oddspine token --config oddspine.yaml --feeds acme --sports tennis,soccer --ttl 5m`,
		Args: cobra.NoArgs,
	}
	var rights auth.Rights
	ttl := config.Duration(time.Hour)
	flags := cmd.Flags()
	file := flags.String("config", "", "the service's YAML `file`, with auth.jwt.secret")
	flags.StringVar(&rights.Subject, "subject", operator(), "`name` of the holder")
	flags.StringSliceVar(&rights.Feeds, "feeds", nil, "`feeds` that it may see (default: all)")
	flags.StringSliceVar(&rights.Sports, "sports", nil, "`sports` that it may see (default: all)")
	flags.BoolVar(&rights.Check, "check", false, "grant the check")
	flags.Var(&ttl, "ttl", "how long it holds")
	cobra.CheckErr(cmd.MarkFlagRequired("config"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		token, err := mintToken(*file, rights, time.Duration(ttl))
		if err != nil {
			return badinput.Mark(err)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
		return err
	}
	return cmd
}

func mintToken(file string, rights auth.Rights, ttl time.Duration) (string, error) {
	var cfg node.Config
	if err := config.Load(file, &cfg); err != nil {
		return "", err
	}
	auth, err := cfg.Auth.Open()
	if err != nil {
		return "", err
	}
	if auth == nil || auth.Secret == "" {
		return "", errors.New(file + " has no auth.jwt.secret to sign with")
	}
	// A JWT counts in seconds, so rounding down could make one that has expired.
	return auth.Mint(rights, time.Now().Add(ttl+time.Second-1))
}
