package profile

// The units of sample weights, as the processed format names them.
const (
	WeightSamples = "samples"
	WeightTime    = "tracing-ms"
	WeightBytes   = "bytes"
)

// Samples holds samples or allocations in time order. Time and Stack are
// always there; any other column may be empty.
//
// In a traced thread each sample starts where the stack changes, and its
// weight is the time until the next change.
type Samples struct {
	Time []float64
	// A sample whose Stack is None counts in no tree.
	Stack []int32
	// Without Weight, each sample weighs 1.
	Weight     []float64
	WeightType string

	CPUDelta, EventDelay, Responsiveness, ArgumentValues []float64
	// RSS and USS are the memory sizes that Firefox sampled until 2018.
	RSS, USS []float64

	// JS allocations only. The first three are string indexes.
	ClassName, TypeName, CoarseType []int32
	InNursery                       []uint8

	// Native allocations only.
	MemoryAddress, ThreadID []float64
}

// Len returns the number of rows.
func (t *Samples) Len() int { return len(t.Time) }

// WeightAt returns the weight of one sample.
func (t *Samples) WeightAt(i int) float64 {
	if len(t.Weight) == 0 {
		return 1
	}
	return t.Weight[i]
}

// Calls holds one row for each call of a traced thread, in the order of entry.
// The processed format has no such table; its other readers pass over it.
type Calls struct {
	// Stack ends in the frame that was called.
	Stack      []int32
	Start, End []float64
	// Joined is set once the samples no longer show each call, so that an export
	// stays small. It then leaves this table out.
	Joined bool
}

// Len returns the number of rows.
func (t *Calls) Len() int { return len(t.Stack) }

// The phases of a marker. An instant or a start uses only Start, and an end
// only End; the other time may hold anything.
const (
	PhaseInstant uint8 = iota
	PhaseInterval
	PhaseStart
	PhaseEnd
)

// Markers holds the raw markers of a thread: starts and ends are not paired.
type Markers struct {
	Name       []int32
	Start, End []float64
	Phase      []uint8
	Category   []int32
	// Payload indexes Profile.Payloads, and rows may share one. Its fields that
	// Meta.StringFields lists hold string indexes.
	Payload []int32
	// Type is the payload's "type" as a string index, or None. It alone names
	// the marker's schema.
	Type []int32
	// Cause is the payload's cause.stack. The text holds null in its place, so
	// that stacks can be renumbered without touching it; see AppendPayload.
	Cause []int32
	// ThreadID is set only in threads that were merged from several. Its cells
	// are string indexes.
	ThreadID []int32
}

// Marker is one row of Markers.
type Marker struct {
	Name, Category, Payload, Type, Cause int32
	Phase                                uint8
	Start, End                           float64
}

// Len returns the number of rows.
func (t *Markers) Len() int { return len(t.Name) }

// Add appends a row.
func (t *Markers) Add(m Marker) {
	t.Name = Push(t.Name, m.Name)
	t.Start = Push(t.Start, m.Start)
	t.End = Push(t.End, m.End)
	t.Phase = Push(t.Phase, m.Phase)
	t.Category = Push(t.Category, m.Category)
	t.Payload = Push(t.Payload, m.Payload)
	t.Type = Push(t.Type, m.Type)
	t.Cause = Push(t.Cause, m.Cause)
}

// Row returns one row.
func (t *Markers) Row(i int) Marker {
	return Marker{t.Name[i], t.Category[i], t.Payload[i], t.Type[i], t.Cause[i], t.Phase[i], t.Start[i], t.End[i]}
}

// CounterSamples holds the changes of a counter. Number may be empty.
type CounterSamples struct {
	Time, Count, Number []float64
}
