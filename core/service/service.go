// Package service answers the calls of the API. It joins reading, symbolizing,
// querying and writing for one profile, and knows nothing of its host.
package service

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/query"
	"github.com/tracefold/tracefold/core/symbolize"
)

// Call is one request. Its message is MessagePack.
type Call struct {
	Method          string
	Message         []byte
	Inputs, Symbols []input.File
}

// Reply is the answer to a Call. Bulk may point into the profile, and lasts
// only until the next call.
type Reply struct {
	Message []byte
	Bulk    [][]byte
}

// Service holds at most one profile. Its zero value is ready for "open".
type Service struct {
	symbols    *symbolize.Session
	session    *query.Session
	outputs    map[int]*output
	lastOutput int
	comparison comparison
}

var methods = map[string]func(*Service, Call) (Reply, error){
	"open": (*Service).open, "list": (*Service).list, "info": (*Service).info,
	"columns": (*Service).columns, "view": (*Service).view,
	"attach": (*Service).attach, "modules": (*Service).modules, "unresolved": (*Service).unresolved, "resolve": (*Service).resolve,
	"export": (*Service).export, "exportSymbols": (*Service).exportSymbols, "pull": (*Service).pull, "drop": (*Service).drop,
	"ask": (*Service).ask, "aggregate": (*Service).aggregate, "compare": (*Service).compare, "exportComparison": (*Service).exportComparison,
}

// Handle answers a call. A panic becomes an error.
func (s *Service) Handle(call Call) (reply Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.Internal, "a fault in Tracefold stopped %s: %v", call.Method, cause)
		}
	}()
	method := methods[call.Method]
	switch {
	case method == nil:
		return reply, fault.Unknown(fault.Usage, "method", call.Method, maps.Keys(methods))
	case s.session == nil && call.Method != "open" && call.Method != "list":
		return reply, fault.New(fault.Usage, "no profile is open")
	}
	reply, err = method(s, call)
	reply.Message = withValidText(reply.Message)
	return reply, err
}

type message interface {
	msgp.Marshaler
	msgp.Unmarshaler
}

// hostOptions are those that never reach the core. They serve as suggestions.
var hostOptions = map[string][]string{"open": {"symbols", "resolver", "onProgress", "signal", "worker"}}

// decode spreads a request over its parts, and refuses an option that none of
// them has a field for.
func decode(call Call, parts ...message) error {
	known := slices.Clone(hostOptions[call.Method])
	for _, part := range parts {
		empty, err := part.MarshalMsg(nil)
		if err != nil {
			return err
		}
		if _, err := part.UnmarshalMsg(call.Message); err != nil {
			return wrongType(err)
		}
		known = append(known, keysOf(empty)...)
	}
	for _, key := range keysOf(call.Message) {
		if !slices.Contains(known, key) {
			return fault.Unknown(fault.Usage, "option", key, slices.Values(known))
		}
	}
	return nil
}

func wrongType(err error) error {
	mismatch, isMismatch := errors.AsType[msgp.TypeError](err)
	_, path, hasPath := strings.Cut(err.Error(), " at ")
	if !isMismatch || !hasPath {
		return fault.New(fault.Usage, "an option has the wrong type: %w", err)
	}
	// The path has the names of Go's fields.
	parts := strings.Split(path, "/")
	for i, part := range parts {
		parts[i] = strings.ToLower(part[:min(1, len(part))]) + part[min(1, len(part)):]
	}
	return fault.New(fault.Usage, "the option %s has the wrong type: it must be %s, not %s",
		strings.Join(parts, "."), typeName(mismatch.Method), typeName(mismatch.Encoded))
}

func typeName(t msgp.Type) string {
	switch t {
	case msgp.StrType:
		return "a string"
	case msgp.ArrayType:
		return "an array"
	case msgp.MapType:
		return "an object"
	case msgp.BoolType:
		return "a boolean"
	case msgp.IntType, msgp.UintType:
		return "a whole number"
	case msgp.Float32Type, msgp.Float64Type:
		return "a number"
	}
	return t.String()
}

func keysOf(encoded []byte) (keys []string) {
	n, rest, err := msgp.ReadMapHeaderBytes(encoded)
	for ; n > 0 && err == nil; n-- {
		var key string
		if key, rest, err = msgp.ReadStringBytes(rest); err == nil {
			keys = append(keys, key)
			rest, err = msgp.Skip(rest)
		}
	}
	return keys
}

// replyWith takes no msgp.Marshaler, because the linker would then keep the
// code that decodes each result.
func replyWith(encoded []byte, err error) (Reply, error) { return Reply{Message: encoded}, err }

func (s *Service) view(call Call) (Reply, error) {
	var request query.ViewRequest
	if err := decode(call, &request); err != nil {
		return Reply{}, err
	}
	view, err := s.session.View(request)
	if err != nil {
		return Reply{}, err
	}
	return replyWith(view.MarshalMsg(nil))
}
