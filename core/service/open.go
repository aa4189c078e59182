package service

import (
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/format/depthtrace"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/query"
	"github.com/tracefold/tracefold/core/symbolize"
)

func (s *Service) open(call Call) (Reply, error) {
	var request OpenRequest
	if err := decode(call, &request); err != nil {
		return Reply{}, err
	}
	given, err := format.Unpack(call.Symbols)
	if err != nil {
		return Reply{}, err
	}
	p, beside, err := request.read(call.Inputs, given)
	if err != nil {
		return Reply{}, err
	}
	s.symbols = symbolize.NewSession(p)
	return s.use(s.symbols.Attach(slices.Concat(given, beside)))
}

// read returns the profile, and the symbol files that were among the inputs.
func (r *OpenRequest) read(inputs, symbols []input.File) (*profile.Profile, []input.File, error) {
	if r.DepthTrace != nil {
		p, err := depthtrace.FromColumns(r.DepthTrace.columns())
		return p, nil, err
	}
	options := input.Options{Weight: r.Weight, Member: r.Member, Symbols: symbols, Keep: input.Keep{Threads: r.Threads}}
	if len(r.Range) > 0 {
		if len(r.Range) != 2 || !(r.Range[0] < r.Range[1]) {
			return nil, nil, fault.New(fault.Usage, "the range to load must be a start and a later end, not %v", r.Range)
		}
		options.Keep.Range = &[2]float64{float64(r.Range[0]), float64(r.Range[1])}
	}
	return format.Open(inputs, options)
}

// use makes a profile the one that calls are about.
func (s *Service) use(p *profile.Profile, err error) (Reply, error) {
	if err != nil {
		return Reply{}, err
	}
	s.session, s.comparison = query.New(p), comparison{}
	return replyWith((&Notices{p.Notices}).MarshalMsg(nil))
}

func (s *Service) list(call Call) (Reply, error) {
	found, err := format.List(call.Inputs)
	if err != nil {
		return Reply{}, err
	}
	var result Entries
	for _, entry := range found {
		result.Entries = append(result.Entries, Entry(entry))
	}
	return replyWith(result.MarshalMsg(nil))
}

func (s *Service) info(call Call) (Reply, error) {
	var request InfoRequest
	if err := decode(call, &request); err != nil {
		return Reply{}, err
	}
	p := s.symbols.Profile()
	info := Info{
		Format: p.Format, Product: p.Meta.Product, Summary: *s.session.Summary(),
		Weights: p.Weights, Notices: p.Notices, Modules: s.symbols.Modules(),
	}
	if request.CheckSchemas {
		info.Schemas = s.session.Markers().Check()
	}
	return replyWith(info.MarshalMsg(nil))
}

func (s *Service) attach(call Call) (Reply, error) {
	files, err := format.Unpack(call.Symbols)
	if err != nil {
		return Reply{}, err
	}
	return s.use(s.symbols.Attach(files))
}

func (s *Service) modules(Call) (Reply, error) {
	return replyWith((&Modules{s.symbols.Modules()}).MarshalMsg(nil))
}

func (s *Service) unresolved(Call) (Reply, error) {
	return replyWith((&Requests{s.symbols.Unresolved()}).MarshalMsg(nil))
}

func (s *Service) resolve(call Call) (Reply, error) {
	var request Answers
	if err := decode(call, &request); err != nil {
		return Reply{}, err
	}
	return s.use(s.symbols.Apply(request.Answers))
}
