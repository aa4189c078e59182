package edit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// payloadPlan says what must change in one input's payloads of one type.
type payloadPlan struct {
	// The keys of members that hold numbers to change.
	strings, times []string
	// The keys of members that hold ids.
	pids, tids []string
	// The keys of members that hold string indexes in only one of the two schemas.
	toInline, toIntern []string
	// newType is set if the schema contradicts an earlier one of its name.
	newType string
}

// addSchemas adds the schemas of an input, and returns the new name of each one
// that cannot be joined with an earlier one. All schemas must be in before any
// payload is, since a later one can make an earlier payload's member an index.
func (m *merger) addSchemas(p *profile.Profile) map[string]string {
	meta, names := &m.out.Meta, map[string]string{}
	for _, schema := range p.Meta.Schemas {
		name := schema.Name
		for attempt := 1; contradicts(meta.Schema(schema.Name), &schema); attempt++ {
			schema.Name = suffixed(name, attempt)
			names[name] = schema.Name
		}
		meta.AddSchema(schema)
		merged := meta.Schema(schema.Name)
		for _, field := range schema.Fields {
			if fieldOf(merged, field.Key) == nil {
				merged.Fields = append(slices.Clip(merged.Fields), field)
			}
		}
	}
	return names
}

func fieldOf(schema *profile.Schema, key string) *profile.Field {
	if i := slices.IndexFunc(schema.Fields, func(f profile.Field) bool { return f.Key == key }); i >= 0 {
		return &schema.Fields[i]
	}
	return nil
}

// contradicts reports whether two schemas give a field different meanings, or
// label different fields, as the numbered schemas of two traces do.
// Text that is stored in place and text in the string table mean the same.
func contradicts(a, b *profile.Schema) bool {
	meaning := func(f *profile.Field) string {
		if f.Format == "unique-string" {
			return "string"
		}
		return f.Format
	}
	return a != nil && slices.ContainsFunc(b.Fields, func(f profile.Field) bool {
		other := fieldOf(a, f.Key)
		if other == nil {
			return a.TableLabel != b.TableLabel && strings.Contains(b.TableLabel, "{marker.data."+f.Key+"}")
		}
		return meaning(other) != meaning(&f)
	})
}

func (m *merger) planPayloads(in *input, payloadType string) *payloadPlan {
	plan := &payloadPlan{newType: in.types[payloadType], times: []string{"startTime", "endTime"}}
	own, merged := in.Meta.StringFields(payloadType), m.out.Meta.StringFields(renamed(in.types, payloadType))
	for _, key := range own {
		if slices.Contains(merged, key) {
			plan.strings = append(plan.strings, key)
		} else {
			plan.toInline = append(plan.toInline, key)
		}
	}
	plan.toIntern = slices.DeleteFunc(merged, func(key string) bool { return slices.Contains(own, key) })

	switch payloadType {
	case "Network":
		plan.times = append(plan.times, profile.NetworkTimes...)
	case "IPC":
		plan.pids = []string{"otherPid"}
	}
	if schema := in.Meta.Schema(payloadType); schema != nil {
		for _, field := range schema.Fields {
			switch field.Format {
			case "time":
				addOnce(&plan.times, field.Key)
			case "pid":
				addOnce(&plan.pids, field.Key)
			case "tid":
				addOnce(&plan.tids, field.Key)
			}
		}
	}
	return plan
}

func (m *merger) addPayloads(in *input) {
	planOf := perType(in.Strings, func(name string) *payloadPlan { return m.planPayloads(in, name) })
	payloads := make([]int32, in.Payloads.Len())
	var mapper profile.NumberMapper
	for i, payloadType := range payloadTypes(in.Profile) {
		plan, text := planOf(payloadType), in.Payloads.Bytes(int32(i))
		if plan.strings != nil {
			text = mapper.Map(text, plan.strings, in.textNumber)
		}
		if in.shift != 0 {
			text = mapper.Map(text, plan.times, in.time)
		}
		if len(in.windows) > 0 {
			text = mapper.Map(text, []string{windowKey}, in.window)
		}
		movesIDs := len(in.pids)+len(in.tids) > 0
		if plan.newType != "" || len(plan.toInline)+len(plan.toIntern) > 0 || (movesIDs && len(plan.pids)+len(plan.tids) > 0) ||
			((movesIDs || in.shift != 0) && bytes.Contains(text, []byte(`"cause"`))) {
			text = in.rebuildPayload(text, plan)
		}
		payloads[i] = m.out.Payloads.Add(text)
	}
	in.rows[profile.PayloadRef] = payloads
}

// rebuildPayload makes the changes that go beyond numbers at the top level.
func (in *input) rebuildPayload(text []byte, plan *payloadPlan) []byte {
	payload := profile.ParseObject(text)
	if plan.newType != "" {
		payload.SetText("type", plan.newType)
	}
	for _, key := range plan.toInline {
		if index := indexBelow(payload.Float(key), in.from.Len()); index != profile.None {
			payload.SetText(key, in.from.Get(index))
		}
	}
	for _, key := range plan.toIntern {
		if payload.Has(key) {
			payload.SetFloat(key, float64(in.to.Intern(payload.Text(key))))
		}
	}
	for _, key := range plan.pids {
		renameID(&payload, key, in.pids)
	}
	for _, key := range plan.tids {
		renameID(&payload, key, in.tids)
	}
	payload.Edit("cause", func(cause *profile.Object) {
		editNumbers(cause, in.time, "time")
		renameID(cause, "tid", in.tids)
	})
	return payload.JSON()
}
