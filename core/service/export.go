package service

import (
	"io"
	"iter"
	"math"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/edit"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/query"
)

func (s *Service) export(call Call) (Reply, error) {
	var selection query.Selection
	var options ExportOptions
	if err := decode(call, &selection, &options); err != nil {
		return Reply{}, err
	}
	p, err := s.session.Profile(selection)
	if err != nil {
		return Reply{}, err
	}
	return s.write(p, options)
}

func (s *Service) write(p *profile.Profile, options ExportOptions) (Reply, error) {
	write, err := format.Writer(options.Format)
	if err != nil {
		return Reply{}, err
	}
	if resolution := float64(options.Resolution); !(resolution >= 0) || math.IsInf(resolution, 0) {
		return Reply{}, fault.New(fault.Usage, "the resolution must be a positive number of ms, not %v", resolution)
	} else if resolution > 0 {
		p = calls.Coarsen(p, resolution)
	}
	if options.Sanitize {
		p = edit.Sanitize(p)
	}
	return s.start(func(w io.Writer) error { return write(w, p) })
}

func (s *Service) exportSymbols(Call) (Reply, error) { return s.start(s.symbols.WriteSyms) }

// chunkSize is the least that a chunk holds, unless it is the last.
const chunkSize = 512 << 10

// output is a writer that runs only while its next chunk is being pulled.
type output struct {
	next  func() ([]byte, bool)
	stop  func()
	yield func([]byte) bool
	// ready is a chunk that was written before it was pulled.
	ready, gathered []byte
	err             error
}

// start writes the first chunk at once, so that a writer that refuses the
// profile fails the call rather than the stream.
func (s *Service) start(write func(io.Writer) error) (Reply, error) {
	o := new(output)
	o.next, o.stop = iter.Pull(func(yield func([]byte) bool) {
		o.yield = yield
		if o.err = write(o); o.err == nil && len(o.gathered) > 0 {
			yield(o.gathered)
		}
	})
	if o.ready, _ = o.next(); o.err != nil {
		return Reply{}, o.err
	}
	if s.outputs == nil {
		s.outputs = map[int]*output{}
	}
	s.lastOutput++
	s.outputs[s.lastOutput] = o
	return replyWith((&Output{s.lastOutput}).MarshalMsg(nil))
}

func (o *output) Write(data []byte) (int, error) {
	chunk := data
	if len(o.gathered) > 0 || len(data) < chunkSize {
		if o.gathered = append(o.gathered, data...); len(o.gathered) < chunkSize {
			return len(data), nil
		}
		chunk, o.gathered = o.gathered, o.gathered[:0]
	}
	if !o.yield(chunk) {
		o.yield = func([]byte) bool { return false } // for a writer that tries again
		return 0, io.ErrClosedPipe
	}
	return len(data), nil
}

// pull replies with the next chunk, or with none at the end.
func (s *Service) pull(call Call) (Reply, error) {
	var id Output
	if err := decode(call, &id); err != nil {
		return Reply{}, err
	}
	o := s.outputs[id.ID]
	if o == nil {
		return Reply{}, fault.New(fault.Usage, "the export has ended")
	}
	chunk := o.ready
	if o.ready = nil; chunk == nil {
		if chunk, _ = o.next(); chunk == nil {
			delete(s.outputs, id.ID)
			return Reply{}, o.err
		}
	}
	return Reply{Bulk: [][]byte{chunk}}, nil
}

func (s *Service) drop(call Call) (Reply, error) {
	var id Output
	err := decode(call, &id)
	if o := s.outputs[id.ID]; o != nil {
		delete(s.outputs, id.ID)
		o.stop()
	}
	return Reply{}, err
}
