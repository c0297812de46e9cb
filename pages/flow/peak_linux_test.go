package flow

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

var (
	urlCount = flag.Int("urls", 20_000, "how many URLs BenchmarkPeakMemory merges, against a tenth as many")
	cacheMiB = flag.Int("cache-mib", DefaultCacheMiB, "the store's cache in BenchmarkPeakMemory")
)

// childData names the data folder of a process that is to act as the command.
const childData = "PAGEFLOW_CHILD_DATA"

func TestMain(m *testing.M) {
	data, child := os.LookupEnv(childData)
	if !child {
		os.Exit(m.Run())
	}
	flag.Parse()
	c := Config{Data: data, CacheMiB: *cacheMiB, Logger: slog.Default()}
	if err := RunLines(context.Background(), c, os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// The peak that the parent could ask for would include the parent's own.
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Fprint(os.Stderr, strings.Fields(peak)[0])
}

// BenchmarkPeakMemory gives each size a process of its own, since Pebble's cache is outside Go's heap.
func BenchmarkPeakMemory(b *testing.B) {
	for _, state := range []string{"store", "memory"} {
		b.Run(state, func(b *testing.B) {
			var small, large float64
			for b.Loop() {
				small, large = peakMiB(b, state, *urlCount/10), peakMiB(b, state, *urlCount)
			}
			b.ReportMetric(small, "MiB-at-tenth")
			b.ReportMetric(large, "MiB")
			b.ReportMetric(large/small, "x-tenth")
		})
	}
}

func peakMiB(b *testing.B, state string, urls int) float64 {
	data := ""
	if state == "store" {
		data = b.TempDir()
	}
	in, feed := io.Pipe()
	defer in.Close()
	go func() { feed.CloseWithError(writeCrawl(feed, urls)) }()
	var records lineCounter
	var report bytes.Buffer
	child := exec.CommandContext(b.Context(), os.Args[0], "-cache-mib", strconv.Itoa(*cacheMiB))
	child.Env, child.Stdin, child.Stdout, child.Stderr = append(os.Environ(), childData+"="+data), in, &records, &report
	if err := child.Run(); err != nil || int(records) != urls {
		b.Fatalf("%d records for %d URLs: %v: %s", records, urls, err, &report)
	}
	kib, err := strconv.ParseFloat(report.String(), 64)
	if err != nil {
		b.Fatal(err)
	}
	b.Logf("%d URLs: %.0f MiB, %.1f s of CPU", urls, kib/1024, (child.ProcessState.UserTime() + child.ProcessState.SystemTime()).Seconds())
	return kib / 1024
}

// writeCrawl writes one sighting each of distinct URLs, scattered over the keys.
func writeCrawl(to io.Writer, urls int) error {
	w := bufio.NewWriterSize(to, bufferBytes)
	for i := range uint64(urls) {
		id := i * 0x9E3779B97F4A7C15
		fmt.Fprintf(w, `{"url":"https://site%d.example/%x","published_at":%d,"seen_at":%d,"body":"The text of page %016x, as the crawler found it."}`+"\n",
			id>>48, id, 1_700_000_000+i, 1_800_000_000+i, id)
	}
	return w.Flush()
}

type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte("\n")))
	return len(data), nil
}
