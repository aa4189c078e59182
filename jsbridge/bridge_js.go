package jsbridge

import (
	"errors"
	"runtime"
	"syscall/js"
	"unsafe"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/service"
)

// Serve makes the host's `call` answer requests, one at a time.
func Serve(host js.Value, buildID string) {
	var s service.Service
	host.Set("buildId", buildID)
	host.Set("call", js.FuncOf(func(_ js.Value, args []js.Value) any {
		// A read may have to wait for the host, which a callback must not do.
		go answer(&s, host, args[0], args[1])
		return nil
	}))
}

func answer(s *service.Service, host, call, done js.Value) {
	message := make([]byte, call.Get("message").Length())
	js.CopyBytesToGo(message, call.Get("message"))
	reply, err := s.Handle(service.Call{
		Method: call.Get("method").String(), Message: message,
		Inputs: filesOf(host, call.Get("inputs")), Symbols: filesOf(host, call.Get("symbols")),
	})
	if err != nil {
		done.Invoke(failureOf(fault.From(err, fault.Internal)))
		return
	}
	// The host copies each part out of our memory itself, so that it alone
	// refers to the copies and they are freed as soon as it lets go of them.
	for _, part := range append([][]byte{reply.Message}, reply.Bulk...) {
		host.Call("take", addressOf(part), len(part))
	}
	runtime.KeepAlive(reply)
	done.Invoke(nil)
}

func failureOf(e *fault.Error) map[string]any {
	failure := map[string]any{"code": string(e.Code), "message": e.Error()}
	if e.File != "" {
		failure["file"] = e.File
	}
	if e.Offset != fault.NoOffset {
		failure["offset"] = e.Offset
	}
	return failure
}

// addressOf returns where data lies in wasm memory. It must be on the heap,
// where nothing moves.
func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

// count calls a method of the host that gives a number, at once or as a
// promise, or else the text of an error.
func count(host js.Value, method string, args ...any) (int, error) {
	result := host.Call(method, args...)
	if result.Type() == js.TypeObject {
		settled := make(chan js.Value, 1)
		receive := js.FuncOf(func(_ js.Value, args []js.Value) any {
			settled <- args[0]
			return nil
		})
		defer receive.Release()
		host.Call("wait", result, receive)
		result = <-settled
	}
	if result.Type() == js.TypeString {
		return 0, errors.New(result.String())
	}
	return result.Int(), nil
}
