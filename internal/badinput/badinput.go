// Package badinput marks errors in what was asked or configured, which no state of the service
// would mend. A route answers them with 400, and a command exits with 2.
package badinput

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Mark returns err with the mark, or nil for nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Errorf is fmt.Errorf with the mark.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// Is reports whether err, or an error that it wraps, has the mark.
func Is(err error) bool {
	_, is := errors.AsType[marked](err)
	return is
}
