package gecko

import (
	"bytes"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

// converters handle the payloads that need more than a rule for each member.
var converters = map[string]func(*markerReader, profile.Object, *profile.Marker) *profile.Samples{
	"GCSlice": convertGC, "GCMajor": convertGC,
	"JS allocation": convertJSAllocation, "Native allocation": convertNativeAllocation,
}

func (m *markerReader) convert(s *jsonscan.Scanner, k *kind, text []byte, members []jsonscan.Member, row *profile.Marker) *profile.Samples {
	payload := m.object[:0]
	for i := range members {
		member := &members[i]
		key, value := profile.AsString(member.Key(text)), member.Value(text)
		var c cause
		if key == "stack" && m.templates.read(s, value, &c) {
			row.Cause = c.stack
		}
		payload = append(payload, profile.Member{Key: key, Value: value})
	}
	m.object = payload
	return k.convert(m, payload, row)
}

func convertGC(m *markerReader, payload profile.Object, row *profile.Marker) *profile.Samples {
	payload = payload.Only("type", "timings")
	upgrade.GCTimings(&payload)
	row.Payload, row.Cause = m.p.Payloads.Add(payload.JSON()), profile.None
	return nil
}

func convertJSAllocation(m *markerReader, payload profile.Object, row *profile.Marker) *profile.Samples {
	text := func(key string) int32 {
		if value := payload.Get(key); bytes.HasPrefix(value, []byte(`"`)) {
			return m.p.Strings.InternBytes(jsonscan.Unquote(value))
		}
		return profile.None
	}
	t := &m.thread.JSAllocations
	t.ClassName = profile.Push(t.ClassName, text("className"))
	t.TypeName = profile.Push(t.TypeName, text("typeName"))
	t.CoarseType = profile.Push(t.CoarseType, text("coarseType"))
	t.InNursery = profile.Push(t.InNursery, profile.Flag(payload.Bool("inNursery")))
	return addAllocation(t, payload, row)
}

func convertNativeAllocation(m *markerReader, payload profile.Object, row *profile.Marker) *profile.Samples {
	t := &m.thread.NativeAllocations
	t.MemoryAddress = profile.Push(t.MemoryAddress, payload.Float("memoryAddress"))
	t.ThreadID = profile.Push(t.ThreadID, payload.Float("threadId"))
	return addAllocation(t, payload, row)
}

func addAllocation(t *profile.Samples, payload profile.Object, row *profile.Marker) *profile.Samples {
	t.Weight, t.Stack = profile.Push(t.Weight, payload.Float("size")), profile.Push(t.Stack, row.Cause)
	return t
}
