package testenv

import (
	"path/filepath"
	"testing"
)

// KafkaClassPath returns the class path of Apache's Kafka broker. Without its jars it does as Program does.
func KafkaClassPath(t testing.TB) string {
	t.Helper()
	folder := filepath.Join(checkout(t), ".ci", "kafka")
	if !exists(folder, "complete") {
		unavailable(t, "fetch Kafka's jars with .ci/install kafka")
	}
	return filepath.Join(folder, "*")
}
