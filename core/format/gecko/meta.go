package gecko

import (
	"slices"

	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// keptMeta lists the members of meta that the processed format has as they are.
var keptMeta = []string{
	"interval", "startTime", "startTimeAsClockMonotonicNanosecondsSinceBoot", "startTimeAsMachAbsoluteTimeNanoseconds",
	"startTimeAsQueryPerformanceCounterValue", "profilingStartTime", "profilingEndTime", "abi", "misc", "oscpu", "platform",
	"processType", "product", "stackwalk", "toolkit", "categories", "appBuildID", "visualMetrics", "configuration",
	"sourceURL", "physicalCPUs", "logicalCPUs", "CPUName", "updateChannel", "sampleUnits", "device",
}

func convertMeta(raw profile.Object) profile.Meta {
	o := raw.Only(keptMeta...)
	o.SetBool("debug", raw.Bool("debug"))
	o.SetBool("symbolicated", raw.Bool("presymbolicated"))
	o.Set("extensions", asColumns(smallTable(raw.Get("extensions")), "baseURL", "id", "name"))
	return profile.ParseMeta(o)
}

// addSchemas adds those of a process's meta that have new names.
func (r *reader) addSchemas(meta profile.Object) error {
	for _, schema := range profile.ParseEach(meta.Get("markerSchema"), convertSchema) {
		r.Meta.AddSchema(schema)
		if err := r.Meta.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// convertSchema splits a schema's data into its fields and one description.
func convertSchema(raw profile.Object) profile.Schema {
	var fields []profile.Field
	var static []profile.Object
	for _, text := range profile.ParseList(raw.Get("data")) {
		if field := profile.ParseObject(text); field.Has("key") {
			fields = append(fields, profile.ParseField(field.Only("key", "label", "format", "hidden")))
		} else {
			static = append(static, field)
		}
	}
	o := raw.Only("name", "tooltipLabel", "tableLabel", "chartLabel", "display", "graphs", "colorField", "isStackBased")
	if len(static) > 0 {
		described := slices.IndexFunc(static, func(field profile.Object) bool { return field.Text("label") == "Description" })
		o.Set("description", static[max(described, 0)].Get("value"))
	}
	s := profile.ParseSchema(o)
	s.Fields = fields
	return s
}

func (r *reader) addExtensions() {
	for _, e := range smallTable(r.root.meta.Get("extensions")) {
		name := jsonwrite.AppendString(nil, e.Text("name"))
		r.AddExtension(e.Text("baseURL"), e.Text("id"), "Extension "+string(name)+" (ID: "+e.Text("id")+")")
	}
}
