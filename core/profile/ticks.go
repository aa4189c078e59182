package profile

// Ticks is the unit of a trace whose clock has no known rate. Its weights are
// still of WeightTime, and one tick stands in for a millisecond everywhere.
const Ticks = "ticks"

// weightUnit is the member of meta that names the unit, so that it survives export.
const weightUnit = "weightUnit"

// InTicks reports whether times, and weights of WeightTime, are Ticks.
func (m *Meta) InTicks() bool { return string(m.Extra.Get(weightUnit)) == `"`+Ticks+`"` }

// SetTicks makes InTicks true.
func (m *Meta) SetTicks() { m.Extra.SetText(weightUnit, Ticks) }
