// Package migrations holds the link tracker's PostgreSQL schema as SQL files, and applies
// them. Each file is applied once and in a transaction, however many processes try at once.
//
// It is public only so that other folders of the module can import it.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"log/slog"

	"github.com/pressly/goose/v3"
)

//go:embed *.sql
var files embed.FS

const (
	versionTable = "linktracker_schema"
	// lockKey is "linktrac" in ASCII.
	lockKey = 0x6c696e6b74726163
)

// Up brings the schema up to date, and refuses a newer one. It uses two connections.
func Up(ctx context.Context, db *sql.DB, logger *slog.Logger) error {
	// The lock that goose offers does not cover the making of its own table.
	lock, err := db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("reaching the database: %w", err)
	}
	defer func() { _ = lock.Rollback() }() // A lost connection frees the lock too.
	if _, err := lock.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", int64(lockKey)); err != nil {
		return fmt.Errorf("waiting for another migration: %w", err)
	}
	provider, want, err := load(db)
	if err != nil {
		return err
	}
	have, err := version(ctx, db)
	if err != nil {
		return err
	}
	if have > want {
		return mismatch(have, want)
	}
	applied, err := provider.Up(ctx)
	if err != nil {
		return fmt.Errorf("migrating from version %d: %w", have, err)
	}
	for _, result := range applied {
		logger.Info("applied a migration", "file", result.Source.Path, "took", result.Duration)
	}
	logger.Info("the schema is up to date", "version", want)
	return nil
}

// Check says what to do unless the schema is the one that this program was built for.
// It changes nothing.
func Check(ctx context.Context, db *sql.DB) error {
	_, want, err := load(db)
	if err != nil {
		return err
	}
	have, err := version(ctx, db)
	if err == nil && have != want {
		return mismatch(have, want)
	}
	return err
}

func mismatch(have, want int64) error {
	if have > want {
		return fmt.Errorf("the database's schema has version %d, and this program knows up to %d: upgrade linktracker", have, want)
	}
	return fmt.Errorf("the database's schema has version %d, and this program needs %d: run 'linktracker migrate'", have, want)
}

func load(db *sql.DB) (provider *goose.Provider, latest int64, err error) {
	provider, err = goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return nil, 0, fmt.Errorf("reading the migrations: %w", err)
	}
	sources := provider.ListSources()
	return provider, sources[len(sources)-1].Version, nil
}

// version is 0 for an empty database. Asking goose would create its table.
func version(ctx context.Context, db *sql.DB) (have int64, err error) {
	var exists bool
	err = db.QueryRowContext(ctx, "SELECT to_regclass($1) IS NOT NULL", versionTable).Scan(&exists)
	if err == nil && exists {
		err = db.QueryRowContext(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable).Scan(&have)
	}
	if err != nil {
		return 0, fmt.Errorf("reading the schema's version: %w", err)
	}
	return have, nil
}
