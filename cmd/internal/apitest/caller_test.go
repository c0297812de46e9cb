package apitest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/gorilla/websocket"
)

// caller uses a gateway, and holds all that passes between them to the documents.
type caller struct {
	*documents
	url    string
	header http.Header
	// answered holds each operation's ID once it has succeeded, and each status that has come.
	answered map[string]bool
}

func (c caller) with(name, text string) caller {
	c.header = http.Header{name: {text}}
	return c
}

func (c caller) at(url string) caller {
	c.url = url
	return c
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// open makes a request, written as "METHOD ROUTE?QUERY BODY", with the route's parameters
// filled in. It returns the reply and the place of its schema.
func (c caller) open(request string, status int, parameters ...string) (*http.Response, string) {
	c.Helper()
	words := append(strings.SplitN(request, " ", 3), "")
	route, _, _ := strings.Cut(words[1], "?")
	r := must(http.NewRequestWithContext(c.Context(), words[0], c.url+pathParameter.ReplaceAllStringFunc(words[1], func(string) (filled string) {
		filled, parameters = url.PathEscape(parameters[0]), parameters[1:]
		return filled
	}), strings.NewReader(words[2])))
	r.Header = c.header
	operation := c.api.Paths.Value(route).GetOperation(r.Method)
	place := child(child("openapi.yaml#/paths", route), strings.ToLower(r.Method))
	for name := range r.URL.Query() {
		if operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			c.Errorf("%s: %s is not documented", request, name)
		}
	}
	if words[2] != "" && status == http.StatusOK {
		c.validate(child(place+"/requestBody/content", "application/json")+"/schema", []byte(words[2]))
	}
	response := must((&http.Client{Timeout: waitTimeout}).Do(r))
	c.Cleanup(func() { response.Body.Close() })
	documented := operation.Responses.Status(status)
	if response.StatusCode != status || documented == nil {
		c.Fatalf("%.200s: got %d, want %d (documented: %t): %s", request, response.StatusCode, status, documented != nil, must(io.ReadAll(response.Body)))
	}
	c.answered[strconv.Itoa(status)] = true
	c.answered[operation.OperationID] = c.answered[operation.OperationID] || status == http.StatusOK
	for name := range documented.Value.Headers {
		if response.Header.Get(name) == "" {
			c.Errorf("%s: no %s", request, name)
		}
	}
	if kind := mediaType(response); documented.Value.Content.Get(kind) == nil {
		c.Fatalf("%s: %s is not documented", request, kind)
	}
	if place += "/responses/" + strconv.Itoa(status); documented.Ref != "" {
		place = "openapi.yaml" + documented.Ref
	}
	return response, child(place+"/content", mediaType(response)) + "/schema"
}

func mediaType(response *http.Response) string {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return kind
}

// call is open for a reply that ends. The gateway writes each JSON value on one line.
func (c caller) call(request string, status int, parameters ...string) []byte {
	c.Helper()
	response, place := c.open(request, status, parameters...)
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	if strings.HasSuffix(mediaType(response), "json") {
		for line := range bytes.Lines(body) {
			c.validate(place, line)
		}
	}
	return body
}

// stream is a WebSocket or a reply of server-sent events.
type stream struct {
	*documents
	socket *websocket.Conn
	frame  func() []byte
	unread []json.RawMessage
}

func (c caller) dial(query string) *stream {
	socket, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(c.url, "http")+"/v1/stream?"+query, c.header)
	check(err)
	response.Body.Close()
	c.Cleanup(func() { socket.Close() })
	check(socket.SetReadDeadline(time.Now().Add(waitTimeout)))
	c.answered[strconv.Itoa(response.StatusCode)] = true
	return &stream{documents: c.documents, socket: socket, frame: func() []byte {
		_, frame, err := socket.ReadMessage()
		check(err)
		return frame
	}}
}

func (c caller) events(query string) *stream {
	response, _ := c.open("GET /v1/stream?"+query, http.StatusOK) //nolint:bodyclose // open sees to it.
	lines := bufio.NewReader(response.Body)
	return &stream{documents: c.documents, frame: func() []byte {
		for {
			if frame, ok := bytes.CutPrefix(must(lines.ReadBytes('\n')), []byte("data: ")); ok {
				return frame
			}
		}
	}}
}

func (s *stream) send(request string) {
	s.validate(payload(decode([]byte(request)).(object)["op"].(string)), []byte(request))
	check(s.socket.WriteMessage(websocket.TextMessage, []byte(request)))
}

// until reads up to a message that has all the given parts. Each is held to the schema of its
// own type, or a field of one type would pass for seen in another.
func (s *stream) until(parts ...string) {
	s.Helper()
	for {
		for len(s.unread) == 0 {
			check(json.Unmarshal(s.frame(), &s.unread))
		}
		message := []byte(s.unread[0])
		s.unread = s.unread[1:]
		kind := decode(message).(object)["type"].(string)
		schema := "#/components/schemas/" + strings.ToUpper(kind[:1]) + kind[1:] + "Message"
		if !bytes.Contains(must(json.Marshal(s.objects[payload("frame")])), []byte(schema)) {
			s.Errorf("a frame is not documented to hold %s", kind)
		}
		s.validate("asyncapi.yaml"+schema, message)
		if !slices.ContainsFunc(parts, func(part string) bool { return !bytes.Contains(message, []byte(part)) }) {
			return
		}
	}
}
