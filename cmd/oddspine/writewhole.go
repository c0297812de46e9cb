package main

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/oddspine/oddspine/internal/badinput"
)

// writeWhole gives fill a file that takes its name only if fill succeeds.
func writeWhole(name string, fill func(io.Writer) error) error {
	path := name
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o666)
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		return badinput.Errorf("%s is not a regular file", name)
	} else if err == nil {
		mode = old.Mode().Perm()
	}
	// The dot hides it from a run that is reading the same folder.
	partial := filepath.Join(filepath.Dir(path), ".oddspine-"+rand.Text())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return badinput.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return nil
}
