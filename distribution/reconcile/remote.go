package reconcile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
)

// RemoteWriter is the Writer of a running service, reached on its operators' port.
type RemoteWriter struct {
	base *url.URL
	// Token is the service's admin token, if it has one.
	Token string
	// By names the job on the audit list. Empty means the caller's address.
	By string
	// HTTP makes the requests. Nil means http.DefaultClient.
	HTTP *http.Client
}

// NewRemoteWriter takes a URL such as http://127.0.0.1:7411, or just its host and port.
func NewRemoteWriter(address string) (*RemoteWriter, error) {
	base, ok := parseBase(address)
	if !ok {
		return nil, errors.New("the URL of an operators' port is written like http://127.0.0.1:7411")
	}
	return &RemoteWriter{base: base}, nil
}

// order is the body of a command.
type order struct {
	Instances []string `json:"instances,omitempty"`
	By        string   `json:"by,omitempty"`
}

// Cut implements Writer.
func (w *RemoteWriter) Cut(ctx context.Context) (Cut, error) {
	return w.post(ctx, "", order{By: w.By})
}

// Open implements Writer.
func (w *RemoteWriter) Open(ctx context.Context, cut Cut) (io.ReadCloser, error) {
	return w.send(ctx, http.MethodGet, strconv.FormatUint(cut.Position, 10), nil)
}

// Release implements Writer.
func (w *RemoteWriter) Release(ctx context.Context, cut Cut) error {
	body, err := w.send(ctx, http.MethodDelete, strconv.FormatUint(cut.Position, 10), nil)
	if err != nil {
		return err
	}
	return body.Close()
}

// Reload implements Writer.
func (w *RemoteWriter) Reload(ctx context.Context, instances []string) (position uint64, err error) {
	marker, err := w.post(ctx, "reload", order{instances, w.By})
	return marker.Position, err
}

// post returns where the log has the command's marker.
func (w *RemoteWriter) post(ctx context.Context, route string, command order) (marker Cut, err error) {
	request, err := json.Marshal(command)
	if err != nil {
		return marker, err
	}
	body, err := w.send(ctx, http.MethodPost, route, request)
	if err != nil {
		return marker, err
	}
	defer body.Close()
	if json.NewDecoder(io.LimitReader(body, maxReplyBytes)).Decode(&marker) != nil || marker.Position == 0 {
		return Cut{}, errors.New("the writer's reply names no position: is that the operators' port?")
	}
	return marker, nil
}

// send returns the body of a success. Only ctx limits its time.
func (w *RemoteWriter) send(ctx context.Context, method, route string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, w.base.JoinPath("admin", "cuts", route).String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if w.Token != "" {
		request.Header.Set("Authorization", "Bearer "+w.Token)
	}
	response, err := cmp.Or(w.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return nil, fmt.Errorf("the writer does not answer: %w", errors.Unwrap(err))
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	return nil, refusal(response.StatusCode, response.Body, "/admin/cuts", "the operators' port")
}
