// Package upgradetest opens, with today's program, data that the last release stored.
//
// testdata/release.zip holds a data folder with its embedded log, a backup, a page store, and what
// the release answered about them. To make it again from git:
//
//	go test ./cmd/internal/upgradetest -run MakeFixture -remake
package upgradetest
