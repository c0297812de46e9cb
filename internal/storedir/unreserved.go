package storedir

import "github.com/cockroachdb/pebble/v2/vfs"

// Unreserved returns a file system whose files take only the room that they fill. Pebble reserves
// more than a whole memtable for each write-ahead log, which is hundreds of megabytes for a store
// that holds one. A busy store gains nothing from that, because it reuses its logs.
func Unreserved(files vfs.FS) vfs.FS { return unreservedFS{files} }

type unreservedFS struct{ vfs.FS }

func (u unreservedFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return unreserved(u.FS.Create(name, category))
}

func (u unreservedFS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return unreserved(u.FS.ReuseForWrite(oldName, newName, category))
}

func (u unreservedFS) Unwrap() vfs.FS { return u.FS }

func unreserved(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return unreservedFile{file}, nil
}

type unreservedFile struct{ vfs.File }

func (unreservedFile) Preallocate(int64, int64) error { return nil }
