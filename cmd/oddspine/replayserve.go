package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/distribution/gateway"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market/record"
)

// A back-test may think for a while, and the replay waits for it.
const backTestTimeout = time.Minute

type playFlags struct {
	listen      string
	speed       config.Speed
	subscribers int
	exit        bool
	anonymous   bool
}

func (f *playFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.speed = 1
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7412", "with --serve, the gateway's `address`")
	flags.BoolVar(&f.anonymous, "allow-anonymous", false, "with --serve, listen beyond loopback, though a replay asks for no token")
	flags.Var(&f.speed, "speed", "with --serve, how many times faster than it happened")
	flags.IntVar(&f.subscribers, "subscribers", 1, "with --serve, wait for `N` subscribers before playing")
	flags.BoolVar(&f.exit, "exit", false, "with --serve, stop at the end of the range")
}

func (f *playFlags) check() error {
	if f.subscribers < 0 {
		return errors.New("--subscribers cannot be negative")
	}
	if !f.anonymous && !httpx.IsLoopback(f.listen) {
		return fmt.Errorf("--listen: %.80q is beyond loopback, and a replay asks for no token: use 127.0.0.1, or let everyone in with --allow-anonymous", f.listen)
	}
	return nil
}

// runServe takes the whole range to a file first, so that a slow replay holds no job, and
// keeps nothing in the store that retention would trim.
func (o *replayOptions) runServe(cmd *cobra.Command) error {
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", o.play.listen)
	if err != nil {
		return badinput.Errorf("%w (--listen sets another address)", err)
	}
	defer listener.Close()
	spool, err := os.CreateTemp("", "oddspine-replay-")
	if err != nil {
		return err
	}
	// Where an open file can be removed, not even a crash leaves it behind.
	if os.Remove(spool.Name()) != nil {
		defer func() { _ = os.Remove(spool.Name()) }()
	}
	defer spool.Close()
	job, err := o.ask(cmd, func(results io.Reader) error { _, err := io.Copy(spool, results); return err })
	if err == nil {
		err = o.conclude(cmd.ErrOrStderr(), &job)
	}
	if err == nil {
		_, err = spool.Seek(0, io.SeekStart)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "A replay of %s to %s is at http://%s. It accepts no check.\n",
		replayTime(job.Report.FromTime), replayTime(job.Report.ToTime), listener.Addr())
	return o.playFrames(cmd.Context(), cmd.ErrOrStderr(), listener, readFrames(spool))
}

func (o *replayOptions) playFrames(ctx context.Context, out io.Writer, listener net.Listener, frames iter.Seq2[*record.Frame, error]) error {
	cfg := gateway.Config{Depth: o.order.Depth, Limits: gateway.Limits{WriteTimeout: backTestTimeout}}
	if o.play.anonymous {
		cfg.AllowedHosts = []string{"*"}
	}
	player, err := gateway.NewReplay(cfg)
	if err != nil {
		return badinput.Mark(err)
	}
	ctx, stop := context.WithCancel(ctx)
	var (
		parts   sync.WaitGroup
		serving error
	)
	// The server outlasts the player, whose streams end with a last frame.
	playing, played := context.WithCancel(context.WithoutCancel(ctx))
	parts.Go(func() {
		defer played()
		player.Run(ctx)
	})
	parts.Go(func() {
		defer stop()
		serving = httpx.Serve(playing, httpx.NewServer(player, slog.Default()), listener, 0)
	})
	if o.play.subscribers > 0 {
		fmt.Fprintf(out, "Waiting for %s, such as: oddspine watch --url http://%s\n", countOf(o.play.subscribers, "subscriber"), listener.Addr())
	}
	err = player.Play(ctx, frames, gateway.Pace{
		Speed: float64(o.play.speed), Subscribers: o.play.subscribers,
		Began: func() { fmt.Fprintf(out, "Playing at speed %s.\n", o.play.speed) },
	})
	switch {
	case ctx.Err() != nil:
		err = nil
	case err == nil && o.play.exit:
		fmt.Fprintln(out, "The range has ended.")
	case err == nil:
		fmt.Fprintln(out, "The range has ended. Its last quotes expire, and can be read until Ctrl-C.")
		<-ctx.Done()
	}
	stop()
	parts.Wait()
	return cmp.Or(serving, err)
}

func readFrames(from io.Reader) iter.Seq2[*record.Frame, error] {
	return func(yield func(*record.Frame, error) bool) {
		for lines := json.NewDecoder(bufio.NewReader(from)); ; {
			var frame record.Frame
			err := lines.Decode(&frame)
			if errors.Is(err, io.EOF) || !yield(&frame, err) || err != nil {
				return
			}
		}
	}
}
