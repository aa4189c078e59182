// Package v8profile reads the .cpuprofile and .heapprofile files of Chrome,
// Node and Deno.
package v8profile

import (
	"bytes"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/format/v8"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// CPU is the format of sampled CPU time.
var CPU = input.Format{
	Name: "cpuprofile",
	Detect: func(head []byte) bool {
		s := jsonscan.FromBytes(head)
		return s.Accept('{') && s.NextKey() && string(s.Key) == "nodes" && hasKey(head, "callFrame")
	},
	DetectMember: func(key string, value func() []byte) bool {
		return key == "timeDeltas" ||
			(key == "nodes" && hasKey(value(), "callFrame")) ||
			(key == "head" && hasKey(value(), "hitCount"))
	},
	Read: readCPU,
}

// Heap is the format of sampled allocations that are still alive.
var Heap = input.Format{
	Name:         "heapprofile",
	DetectMember: func(key string, value func() []byte) bool { return key == "head" && hasKey(value(), "selfSize") },
	Read:         readHeap,
}

// hasKey reports whether a member has this name, and not merely a function.
func hasKey(text []byte, key string) bool {
	for found := true; found; {
		_, text, found = bytes.Cut(text, []byte(`"`+key+`"`))
		if bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte(":")) {
			return true
		}
	}
	return false
}

// read returns a profile of one thread that has no samples yet.
func read(file input.File, product string) (*profile.Profile, *v8.Recording, error) {
	b := sampled.NewBuilder(product)
	b.Threads = []*profile.Thread{profile.NewThread("JavaScript", "0", "0")}
	s, recording := jsonscan.New(file.Open()), v8.NewRecording(v8.NewFrames(b))
	recording.Read(s)
	return b.Profile, recording, s.End()
}

func readCPU(file input.File, options input.Options) (*profile.Profile, error) {
	p, recording, err := read(file, "V8 CPU profile")
	if err != nil {
		return nil, err
	}
	samples, err := recording.Samples()
	if err != nil {
		return nil, err
	}
	if samples.Len() == 0 {
		return nil, fault.New(fault.Empty, "the CPU profile has no samples")
	}
	weight, err := v8.Choose(p, options.Weight, v8.ByTime)
	v8.Convert(&samples, samples.Time[0], weight)
	p.Threads[0].Samples, p.Meta.Interval = samples, sampled.UsualGap(samples.Time)
	return p, err
}

func readHeap(file input.File, _ input.Options) (*profile.Profile, error) {
	p, recording, err := read(file, "V8 heap profile")
	if err == nil {
		p.Threads[0].Samples, err = recording.Allocations()
	}
	return p, err
}
