package endpoint

import (
	"fmt"
	"net/http"

	"github.com/oapi-codegen/runtime"
)

// ReadPath reads an integer from a request's path.
func ReadPath(r *http.Request, name string, into *int64) error {
	return invalid(name, runtime.BindStyledParameterWithOptions("simple", name, r.PathValue(name), into, runtime.BindStyledParameterOptions{
		ParamLocation: runtime.ParamLocationPath, Required: true, Type: "integer", Format: "int64", ValueIsUnescaped: true,
	}))
}

// ReadRequiredHeader reads an integer from a header that must be given once.
//
//nolint:staticcheck // The errors are whole sentences of a reply.
func ReadRequiredHeader(r *http.Request, name string, into *int64) error {
	values := r.Header.Values(name)
	if len(values) == 0 {
		return fmt.Errorf("Header parameter %s is required, but not found", name)
	}
	if len(values) > 1 {
		return fmt.Errorf("Expected one value for %s, got %d", name, len(values))
	}
	return invalid(name, runtime.BindStyledParameterWithOptions("simple", name, values[0], into, runtime.BindStyledParameterOptions{
		ParamLocation: runtime.ParamLocationHeader, Required: true, Type: "integer", Format: "int64",
	}))
}

// ReadOptionalQuery reads a string from a request's query, if it is there.
func ReadOptionalQuery(r *http.Request, name string, into *string) error {
	return invalid(name, runtime.BindQueryParameterWithOptions("form", true, false, name, r.URL.Query(), into, runtime.BindQueryParameterOptions{Type: "string"}))
}

func invalid(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("Invalid format for parameter %s: %w", name, err) //nolint:staticcheck // It is a whole sentence of a reply.
}
