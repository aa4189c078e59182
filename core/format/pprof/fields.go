// Package pprof reads and writes the protobuf format of pprof and of Go's
// runtime. Both directions stream, where the pprof library would hold the whole
// file and an object for each sample; the tests check both against the library.
package pprof

// The fields of profile.proto, by message.
const (
	profileSampleType        = 1
	profileSample            = 2
	profileMapping           = 3
	profileLocation          = 4
	profileFunction          = 5
	profileString            = 6
	profileDropFrames        = 7
	profileKeepFrames        = 8
	profileTime              = 9
	profileDuration          = 10
	profilePeriodType        = 11
	profilePeriod            = 12
	profileComment           = 13
	profileDefaultSampleType = 14
	profileDocURL            = 15

	valueType = 1
	valueUnit = 2

	sampleLocation = 1
	sampleValue    = 2
	sampleLabel    = 3

	labelKey    = 1
	labelText   = 2
	labelNumber = 3
	labelUnit   = 4

	mappingID           = 1
	mappingStart        = 2
	mappingLimit        = 3
	mappingOffset       = 4
	mappingFile         = 5
	mappingBuildID      = 6
	mappingHasFunctions = 7

	locationID      = 1
	locationMapping = 2
	locationAddress = 3
	locationLine    = 4

	lineFunction = 1
	lineNumber   = 2
	lineColumn   = 3

	functionID         = 1
	functionName       = 2
	functionSystemName = 3
	functionFile       = 4
	functionStartLine  = 5
)

// Messages of numbers, indexed by field.
type (
	value    [valueUnit + 1]uint64
	label    [labelUnit + 1]uint64
	mapping  [mappingHasFunctions + 1]uint64
	line     [lineColumn + 1]uint64
	function [functionStartLine + 1]uint64
)

// The labels that hold a thread's identity.
const (
	threadLabel = "thread"
	tidLabel    = "tid"
	pidLabel    = "pid"
)
