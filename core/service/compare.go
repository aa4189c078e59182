package service

import (
	"bytes"

	"github.com/tracefold/tracefold/core/query"
)

// comparison keeps the last Diff, whose node ids later requests refer to.
type comparison struct {
	other []byte
	diff  *query.Diff
}

// ask starts a comparison. Its reply is the other side's "aggregate" request.
func (s *Service) ask(call Call) (Reply, error) {
	var selection query.Selection
	if err := decode(call, &selection, new(query.CompareOptions), new(ExportOptions)); err != nil {
		return Reply{}, err
	}
	question, err := s.session.Ask(selection)
	if err != nil {
		return Reply{}, err
	}
	encoded, err := question.MarshalMsg(nil)
	return Reply{Bulk: [][]byte{encoded}}, err
}

func (s *Service) aggregate(call Call) (Reply, error) {
	var request Other
	var question query.Question
	if err := decode(call, &request); err != nil {
		return Reply{}, err
	}
	if _, err := question.UnmarshalMsg(request.Other); err != nil {
		return Reply{}, err
	}
	aggregate, err := s.session.Aggregate(&question)
	if err != nil {
		return Reply{}, err
	}
	encoded, err := aggregate.MarshalMsg(nil)
	return Reply{Bulk: [][]byte{encoded}}, err
}

// diff decodes a request that carries the other side's aggregate.
func (s *Service) diff(call Call, parts ...message) (*query.Diff, error) {
	var request Other
	if err := decode(call, append(parts, &request, new(query.Selection))...); err != nil {
		return nil, err
	}
	if s.comparison.diff != nil && bytes.Equal(request.Other, s.comparison.other) {
		return s.comparison.diff, nil
	}
	var aggregate query.Aggregate
	if _, err := aggregate.UnmarshalMsg(request.Other); err != nil {
		return nil, err
	}
	diff, err := s.session.Compare(&aggregate)
	s.comparison = comparison{request.Other, diff}
	return diff, err
}

func (s *Service) compare(call Call) (Reply, error) {
	var options query.CompareOptions
	diff, err := s.diff(call, &options)
	if err != nil {
		return Reply{}, err
	}
	result, err := diff.View(options)
	if err != nil {
		return Reply{}, err
	}
	return replyWith(result.MarshalMsg(nil))
}

func (s *Service) exportComparison(call Call) (Reply, error) {
	var options query.CompareOptions
	var export ExportOptions
	diff, err := s.diff(call, &options, &export)
	if err != nil {
		return Reply{}, err
	}
	return s.write(diff.Profile(options), export)
}
