package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
)

// Error answers with an ApiErrorResponse, which has one form in both contracts.
func Error[Code ~string](w http.ResponseWriter, status int, code Code, description string) {
	httpx.JSON(w, status, scrapperapi.APIErrorResponse{
		Code: scrapperapi.ErrorCode(code), Description: description,
		ExceptionName: http.StatusText(status), ExceptionMessage: description, Stacktrace: []string{},
	})
}

// BadParameter answers a request that a generated server has refused.
func BadParameter(w http.ResponseWriter, err error) {
	Error(w, http.StatusBadRequest, scrapperapi.CodeBadRequest, fmt.Sprintf("%.300s", err))
}

// Decode reads a request's JSON body, or answers with the reason why it cannot.
// Unknown fields pass, so that either service can be upgraded first.
func Decode[T any](w http.ResponseWriter, r *http.Request) (value T, ok bool) {
	body, err := io.ReadAll(r.Body)
	if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		Error(w, http.StatusRequestEntityTooLarge, scrapperapi.CodeTooLarge, fmt.Sprintf("a body may have %d bytes", tooLarge.Limit))
		return value, false
	}
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &value)
	}
	if err != nil {
		Error(w, http.StatusBadRequest, scrapperapi.CodeBadRequest, fmt.Sprintf("the body is not the JSON that this route takes: %.300s", err))
	}
	return value, err == nil
}
