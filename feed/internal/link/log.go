package link

import (
	"context"
	"log/slog"
)

// RedactingLogger returns a logger that masks the secrets in every message and value, so that
// no caller has to remember to.
func (s *Secrets) RedactingLogger(logger *slog.Logger) *slog.Logger {
	return slog.New(redactor{logger.Handler(), s})
}

type redactor struct {
	slog.Handler
	secrets *Secrets
}

// Handle implements slog.Handler.
func (h redactor) Handle(ctx context.Context, r slog.Record) error {
	clean := slog.NewRecord(r.Time, r.Level, h.secrets.Redact(r.Message), r.PC)
	for attr := range r.Attrs {
		clean.AddAttrs(h.redact(attr))
	}
	return h.Handler.Handle(ctx, clean)
}

// WithAttrs implements slog.Handler.
func (h redactor) WithAttrs(attrs []slog.Attr) slog.Handler {
	clean := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		clean[i] = h.redact(attr)
	}
	return redactor{h.Handler.WithAttrs(clean), h.secrets}
}

// WithGroup implements slog.Handler.
func (h redactor) WithGroup(name string) slog.Handler {
	return redactor{h.Handler.WithGroup(name), h.secrets}
}

func (h redactor) redact(attr slog.Attr) slog.Attr {
	text := attr.Value.Resolve().String()
	if clean := h.secrets.Redact(text); clean != text {
		return slog.String(attr.Key, clean)
	}
	return attr
}
