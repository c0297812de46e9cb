package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/node"
)

const (
	readyTimeout  = 2 * time.Second
	maxReadyBytes = 4 << 10
)

func newReadyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ready",
		Short: "Exit with 0 if a service is ready, and else with 1",
		Long: `Ready asks a service for /readyz, and waits 2 s at most. It is the health check of
an image that has no shell. It sends no token.`,
		Args: cobra.NoArgs,
	}
	address := cmd.Flags().String("ops", "http://"+node.Defaults().OpsListen, "`URL` of the service's operators' port")
	insecure := cmd.Flags().Bool("insecure", false, "accept any certificate, such as one that does not name 127.0.0.1")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		base, err := admin.ParseAddress(*address)
		if err != nil {
			return err
		}
		if err := askReady(cmd.Context(), base, *insecure); err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "ready")
		return err
	}
	return cmd
}

func askReady(ctx context.Context, base *url.URL, insecure bool) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.JoinPath("readyz").String(), nil)
	if err != nil {
		return err
	}
	// It takes no proxy from the environment: one that is there is for the providers.
	client := http.Client{Timeout: readyTimeout, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: insecure}}}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("no service answers at %s (--ops sets another address): %w", base.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReadyBytes)) // A part of a reply fits no case but the last.
	var problem struct{ Detail string }
	switch {
	case response.StatusCode == http.StatusOK && string(body) == "ok\n":
		return nil
	case response.StatusCode == http.StatusServiceUnavailable && json.Unmarshal(body, &problem) == nil:
		return errors.New("not ready: " + printable(problem.Detail))
	}
	return fmt.Errorf("%s answers %d, and not as a service would: is that the operators' port, and does it have TLS?", base.Host, response.StatusCode)
}
