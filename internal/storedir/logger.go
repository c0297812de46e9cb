package storedir

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// PebbleLogger implements pebble.Logger, whose methods take any.
type PebbleLogger struct{ To *slog.Logger }

// Infof logs at the debug level.
func (l PebbleLogger) Infof(format string, args ...any) {
	l.To.Debug("Pebble: " + fmt.Sprintf(format, args...))
}

// Errorf logs an error.
func (l PebbleLogger) Errorf(format string, args ...any) {
	l.To.Error("Pebble: " + fmt.Sprintf(format, args...))
}

// Fatalf must not return: Pebble would then report a failed sync as a success.
func (l PebbleLogger) Fatalf(format string, args ...any) {
	l.To.Error("the store cannot go on: " + fmt.Sprintf(format, args...))
	os.Exit(1)
}

// BackgroundError ends what Pebble would otherwise retry for ever, even while opening.
func (l PebbleLogger) BackgroundError(err error) {
	if vfs.IsNoSpaceError(err) {
		l.Fatalf("the disk is full: %v", err)
	}
	l.Errorf("%v", err)
}
