package profiletest

import (
	"math"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// AddMarkers appends raw markers to a thread. Each is "NAME TIMES" or "NAME
// TIMES PAYLOAD". TIMES is "1" for an instant, "1..2" for an interval, "1.." for
// a start and "..2" for an end. In a payload, $(text) stands for a string index.
func AddMarkers(p *profile.Profile, t *profile.Thread, markers ...string) {
	for _, text := range markers {
		head, payload, hasPayload := strings.Cut(text, " {")
		space := strings.LastIndexByte(head, ' ')
		m := profile.Marker{Name: p.Strings.Intern(head[:space]), Payload: profile.None, Type: profile.None, Cause: profile.None}
		start, end, hasDots := strings.Cut(head[space+1:], "..")
		switch m.Start, m.End = timeOrNaN(start), timeOrNaN(end); {
		case !hasDots:
			m.Phase = profile.PhaseInstant
		case start == "":
			m.Phase = profile.PhaseEnd
		case end == "":
			m.Phase = profile.PhaseStart
		default:
			m.Phase = profile.PhaseInterval
		}
		if hasPayload {
			m.Payload = p.Payloads.Add([]byte("{" + withIndexes(p, payload)))
			if object := profile.ParseObject(p.Payloads.Bytes(m.Payload)); object.Has("type") {
				m.Type = p.Strings.Intern(object.Text("type"))
			}
		}
		t.Markers.Add(m)
	}
}

func timeOrNaN(text string) float64 {
	if time, err := strconv.ParseFloat(text, 64); err == nil {
		return time
	}
	return math.NaN()
}

func withIndexes(p *profile.Profile, payload string) string {
	for {
		before, rest, found := strings.Cut(payload, "$(")
		if !found {
			return payload
		}
		text, after, _ := strings.Cut(rest, ")")
		payload = before + strconv.Itoa(int(p.Strings.Intern(text))) + after
	}
}

// AddSchemas adds marker schemas, each given as the processed format writes it.
func AddSchemas(p *profile.Profile, schemas ...string) {
	for _, text := range schemas {
		p.Meta.AddSchema(profile.ParseSchema(profile.ParseObject([]byte(text))))
	}
}
