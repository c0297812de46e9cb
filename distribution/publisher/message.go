package publisher

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

const (
	streamName   = "ODDSPINE_QUOTES"
	quotesPrefix = "oddspine.quotes."
	beatsPrefix  = "oddspine.beats."
	// maxSubjectBytes leaves room in the 4,096 bytes that NATS allows for a protocol line.
	maxSubjectBytes = 3500
	// tombstoneTTL outlasts the removals that a replica keeps, which set a beat's horizon.
	tombstoneTTL  = "15m"
	formatVersion = 1
)

// The headers are what one publisher tells the next. Consumers need none of them.
const (
	headerShard = "Oddspine-Shard"
	headerFeed  = "Oddspine-Feed"
	// On a beat: who sent it, and the highest position of which the stream may hold a quote.
	headerPublisher = "Oddspine-Publisher"
	headerReached   = "Oddspine-Reached"
	headerVersion   = "Oddspine-Version"
)

// subjectOf splits an ID at its first colon, and percent-encodes the rest into one token.
func subjectOf(id string) (subject string, possible bool) {
	const hex = "0123456789ABCDEF"
	feed, rest, _ := strings.Cut(id, ":")
	text := append(append(append(make([]byte, 0, 128), quotesPrefix...), feed...), '.')
	for _, c := range []byte(rest) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			text = append(text, c)
		} else {
			text = append(text, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(text), rest != "" && len(text) <= maxSubjectBytes
}

func tombstone(shard, subject, id string, revision uint64, tooLarge bool) *nats.Msg {
	data := protocol.AppendRemoved(nil, id, revision)
	if tooLarge {
		data = append(data[:len(data)-1], `,"cause":"too_large"}`...)
	}
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{headerShard: {shard}, "Nats-TTL": {tombstoneTTL}}}
}

// beat says that the stream holds, before it, every change up to Position.
type beat struct {
	Shard    string `json:"shard"`
	Time     int64  `json:"time"`
	Position uint64 `json:"position"`
	// Horizon is the lowest position since which no removal has lost its tombstone.
	Horizon uint64           `json:"horizon"`
	Expires map[string]int64 `json:"expires"`

	// ticket is the last that the backlog had handed out.
	ticket uint64
}

// silenced returns a beat that renews nothing.
func (b beat) silenced() beat {
	b.Expires = map[string]int64{}
	return b
}

func (b beat) message(publisher string, reached uint64) *nats.Msg {
	data, _ := json.Marshal(b) // Strings and numbers always encode.
	return &nats.Msg{Subject: beatsPrefix + b.Shard, Data: data, Header: nats.Header{
		headerPublisher: {publisher}, headerReached: {strconv.FormatUint(reached, 10)}, headerVersion: {strconv.Itoa(formatVersion)},
	}}
}
