package providers

import (
	"strconv"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

const endOfRecording = "end of recording"

// streams tells a sink when the streams of one kind's files begin and end.
type streams struct {
	kind  *kind
	sink  feed.Sink
	topic string
	// uses counts the files that have asked for each stream name.
	uses map[string]int
}

func newStreams(k *kind, topic string, sink feed.Sink) *streams {
	return &streams{kind: k, sink: sink, topic: topic, uses: map[string]int{}}
}

func recordedTopic(k *kind, options *adapter.Options) string {
	if k.RecordedTopic == nil {
		return ""
	}
	return k.RecordedTopic(options)
}

func servedTopic(k *kind, options *adapter.Options) string {
	if k.ServedTopic == nil {
		return recordedTopic(k, options)
	}
	return k.ServedTopic(options)
}

func (s *streams) deliver(p *feed.Payload) error {
	p.Topic = s.topic
	return s.sink.Deliver(p)
}

// begin returns the stream of a file that is about to be read.
func (s *streams) begin(file string) string {
	if !s.kind.StreamPerFile {
		s.uses[""]++
		if s.uses[""] == 1 {
			s.sink.Up("")
		}
		return ""
	}
	// A file that comes twice is not a continuation of itself.
	stream := file
	for s.uses[stream]++; s.uses[stream] > 1; s.uses[stream]++ {
		stream += "#" + strconv.Itoa(s.uses[stream])
	}
	s.sink.Up(stream)
	return stream
}

// end follows a file's last message.
func (s *streams) end(stream string) {
	if s.kind.StreamPerFile {
		s.sink.Down(stream, endOfRecording)
	}
}

// finish follows the last file.
func (s *streams) finish() {
	if s.uses[""] > 0 {
		s.sink.Down("", endOfRecording)
	}
}
