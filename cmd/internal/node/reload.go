package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/market/shard"
)

// writersKeys are those that a reload applies in a shard's writer. It applies auth anywhere.
var writersKeys = []string{"feeds", "matching", "failover"}

// Reload reads the configuration again, and applies its feeds, matching, failover and auth. Clients
// whose tokens still hold stay connected, and feeds that are the same are not disturbed. After an
// error nothing has changed.
func (n *Node) Reload(ctx context.Context, by string) (admin.Reloaded, error) {
	n.reloading.Lock()
	defer n.reloading.Unlock()
	result, err := n.reload(ctx, by)
	if err != nil {
		n.logger.Error("the configuration was not reloaded", "cause", err)
		// A reload that has a position is on the list already.
		if result.Position == 0 {
			n.record(context.WithoutCancel(ctx), by, admin.ActionRefusedReload, fmt.Sprintf("%.1000s", err))
		}
		return admin.Reloaded{}, err
	}
	n.logger.Info("reloaded the configuration", "added", result.Added, "removed", result.Removed, "changed", result.Changed)
	if len(result.NeedsRestart) > 0 {
		n.logger.Warn("some changes take effect only after a restart", "keys", result.NeedsRestart)
	}
	return result, nil
}

func (n *Node) reload(ctx context.Context, by string) (result admin.Reloaded, err error) {
	file, auth, err := n.reread()
	if err != nil {
		return result, fmt.Errorf("the configuration stays as it was: %w", err)
	}
	result = compareSources(nil, nil)
	applied := []string{"auth"}
	leading := n.adminRoutes.Load().leading
	if leading {
		if result, err = n.reloadFeeds(ctx, &file, by); err != nil {
			return result, err
		}
	}
	if leading || !n.cfg.Role.writes() {
		applied = append(applied, writersKeys...)
	}
	result.NeedsRestart = differingKeys(&n.cfg, &file, applied)
	if n.gateway != nil {
		err = n.gateway.SetAuth(auth)
	}
	if err == nil {
		n.auth = auth
	}
	return result, err
}

func (n *Node) reloadFeeds(ctx context.Context, file *Config, by string) (result admin.Reloaded, err error) {
	if n.sources == nil {
		return result, shard.ErrClosed
	}
	cfg := n.cfg
	cfg.Feeds = file.Feeds
	cfg.Matching = file.Matching
	cfg.Failover = file.Failover
	sources, feedsErr := cfg.openFeeds(n.logger, n.sources)
	matching, matchingErr := cfg.OpenMatching(n.logger)
	if err := cmp.Or(feedsErr, matchingErr); err != nil {
		return result, fmt.Errorf("the configuration stays as it was: %w", err)
	}
	result = compareSources(n.sources, sources)
	change := shard.Reload{Matching: matching, Renewed: result.Changed, By: by}
	for _, s := range sources {
		change.Feeds = append(change.Feeds, s.settings)
	}
	// Once it is queued it will take effect, and the connections must then follow.
	if result.Position, err = n.shard.Reload(context.WithoutCancel(ctx), change); err != nil {
		return result, err
	}
	for _, name := range slices.Concat(result.Removed, result.Changed) {
		n.stopFeed(name)
	}
	for _, s := range sources {
		if name := s.settings.Name; slices.Contains(result.Added, name) || slices.Contains(result.Changed, name) {
			err = errors.Join(err, n.startFeed(s))
		}
	}
	n.sources = sources
	return result, err
}

func (n *Node) reread() (file Config, auth *auth.Config, err error) {
	if n.cfg.Reread == nil {
		return file, nil, errors.New("the service was started without a file: give it --config")
	}
	if file, err = n.cfg.Reread(); err == nil {
		err = file.validate()
	}
	if err == nil && n.gateway != nil {
		auth, err = n.reopenAuth(&file.Auth)
	}
	return file, auth, err
}

func compareSources(before, after []source) admin.Reloaded {
	result := admin.Reloaded{Added: []string{}, Removed: []string{}, Changed: []string{}}
	for _, s := range after {
		if i := slices.IndexFunc(before, s.hasName); i < 0 {
			result.Added = append(result.Added, s.settings.Name)
		} else if before[i].settings != s.settings || !reflect.DeepEqual(before[i].given, s.given) {
			result.Changed = append(result.Changed, s.settings.Name)
		}
	}
	for _, s := range before {
		if !slices.ContainsFunc(after, s.hasName) {
			result.Removed = append(result.Removed, s.settings.Name)
		}
	}
	return result
}

func (s source) hasName(other source) bool { return s.settings.Name == other.settings.Name }

func differingKeys(running, file *Config, applied []string) []string {
	keys := []string{}
	a, b := reflect.ValueOf(running).Elem(), reflect.ValueOf(file).Elem()
	for field := range a.Type().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if key != "-" && !slices.Contains(applied, key) &&
			!reflect.DeepEqual(a.FieldByIndex(field.Index).Interface(), b.FieldByIndex(field.Index).Interface()) {
			keys = append(keys, key)
		}
	}
	return keys
}
