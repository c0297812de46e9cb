package flow

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// Subjects says where on JetStream sightings come from, and where records and bad messages go.
type Subjects struct{ From, To, Dead string }

// Check refuses subjects that NATS would, and ones that would feed the output back in.
func (s Subjects) Check() error {
	if !server.IsValidSubject(s.From) {
		return fmt.Errorf("%.80q is no NATS subject", s.From)
	}
	for _, subject := range []string{s.To, s.Dead} {
		if !server.IsValidPublishSubject(subject) {
			return fmt.Errorf("%.80q is no NATS subject to publish on", subject)
		}
		if server.SubjectsCollide(s.From, subject) {
			return fmt.Errorf("what is published on %s would be read again from %s", subject, s.From)
		}
	}
	if s.To == s.Dead {
		return fmt.Errorf("records and dead letters would both go to %s", s.To)
	}
	return nil
}

// streamOf returns the stream that holds subject, and creates one if none does.
func streamOf(ctx context.Context, js jetstream.JetStream, subject string, logger *slog.Logger) (stream jetstream.Stream, err error) {
	name, err := js.StreamNameBySubject(ctx, subject)
	if err == nil {
		stream, err = js.Stream(ctx, name)
	} else if errors.Is(err, jetstream.ErrStreamNotFound) {
		config := jetstream.StreamConfig{Name: "ODDSPINE_PAGES_" + tag(subject), Subjects: []string{subject}}
		if js.Conn().ConnectedClusterName() != "" {
			config.Replicas = 3
		}
		if stream, err = js.CreateStream(ctx, config); err == nil {
			logger.Info("created a stream with no limits", "stream", config.Name, "subject", subject)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the JetStream stream for %s: %w", subject, err)
	}
	return stream, nil
}

// tag stands for a subject in a name, which cannot hold dots or wildcards.
func tag(subject string) string { return fmt.Sprintf("%08X", crc32.ChecksumIEEE([]byte(subject))) }
