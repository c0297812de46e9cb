package testdb

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/oddspine/oddspine/internal/testenv"
)

// postgres is the one server of a test binary, which ends with it.
var postgres struct {
	once      sync.Once
	server    *server // Held, as collecting its input would stop it.
	port      string
	err       error
	databases atomic.Int64
}

// Postgres returns the URL of a new, empty database.
func Postgres(t testing.TB) (dsn string) {
	t.Helper()
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // The pattern is well formed.
	slices.Reverse(debian)
	initdb := testenv.Program(t, append([]string{"initdb"}, debian...)...)
	postgres.once.Do(func() {
		postgres.port = testenv.Port(t)
		postgres.err = startPostgres(initdb)
	})
	if postgres.err != nil {
		t.Fatalf("starting PostgreSQL: %v", postgres.err)
	}
	name := fmt.Sprintf("test%d", postgres.databases.Add(1))
	if err := administer(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return databaseURL(name)
}

func startPostgres(initdb string) error {
	initdb, err := filepath.EvalSymlinks(initdb)
	if err != nil {
		return err
	}
	// Not in TMPDIR, which an unprivileged server may be unable to enter.
	dir, err := os.MkdirTemp("/tmp", "testdb-")
	if err != nil {
		return err
	}
	data := filepath.Join(dir, "data")
	create := exec.Command(initdb, "-D", data, "-U", "tracker", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	postgres.server = supervised(dir, filepath.Join(filepath.Dir(initdb), "postgres"), "-D", data,
		"-h", "127.0.0.1", "-p", postgres.port, "-k", "", "-F", "-N", "200", "-c", "full_page_writes=off")
	for _, cmd := range []*exec.Cmd{create, postgres.server.cmd} {
		if err := unprivileged(cmd, dir); err != nil {
			return err
		}
	}
	if output, err := create.CombinedOutput(); err != nil {
		_ = os.RemoveAll(dir) // The failure of initdb is the one to tell.
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return postgres.server.start(func(ctx context.Context) error { return administer(ctx, "SELECT 1") })
}

func administer(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, databaseURL("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func databaseURL(name string) string {
	return "postgres://tracker@127.0.0.1:" + postgres.port + "/" + name + "?sslmode=disable"
}
