package httpx

import (
	"context"
	"errors"
	"io"
	"net/http"
)

// Local returns a client whose requests go straight to a handler, whatever their host.
// Replies stream as they would over a connection.
func Local(handler http.Handler) *http.Client { return &http.Client{Transport: local{handler}} }

type local struct{ handler http.Handler }

func (l local) RoundTrip(r *http.Request) (*http.Response, error) {
	body, pipe := io.Pipe()
	reply := &pipedReply{PipeWriter: pipe, header: http.Header{}, begun: make(chan *http.Response, 1)}
	stop := context.AfterFunc(r.Context(), func() { pipe.CloseWithError(context.Cause(r.Context())) })
	go func() {
		defer stop()
		defer func() {
			switch cause := recover(); cause {
			case nil:
				reply.WriteHeader(http.StatusOK)
				pipe.Close()
			case http.ErrAbortHandler:
				reply.WriteHeader(http.StatusInternalServerError)
				pipe.CloseWithError(errors.New("the reply was broken off"))
			default:
				panic(cause)
			}
		}()
		l.handler.ServeHTTP(reply, r.Clone(r.Context()))
	}()
	select {
	case response := <-reply.begun:
		response.Body = body
		response.Request = r
		return response, nil
	case <-r.Context().Done():
		return nil, context.Cause(r.Context())
	}
}

type pipedReply struct {
	*io.PipeWriter
	header http.Header
	begun  chan *http.Response
	sent   bool
}

func (p *pipedReply) Header() http.Header { return p.header }

func (p *pipedReply) WriteHeader(status int) {
	if !p.sent {
		p.sent = true
		p.begun <- &http.Response{StatusCode: status, Header: p.header.Clone(), ContentLength: -1}
	}
}

func (p *pipedReply) Write(data []byte) (int, error) {
	p.WriteHeader(http.StatusOK)
	return p.PipeWriter.Write(data)
}
