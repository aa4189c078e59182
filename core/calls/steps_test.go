package calls

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/tracefold/tracefold/core/profile"
)

func TestTakeIsEnterAndExit(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		steps, ticks := make([]Step, 2000), int64(0)
		for i := range steps {
			ticks += random.Int64N(12) - 1
			steps[i] = Step{ticks, max(random.Int32N(6)-3, profile.None)}
		}
		build := func(feed func(*Thread)) *profile.Thread {
			trace, thread := NewTrace(profile.NewBuilder(profile.New())), new(profile.Thread)
			calls := trace.Thread(thread)
			calls.Reserve(int(seed) * 60)
			calls.Inherit(1, 0)
			calls.Inherit(2, 0)
			feed(calls)
			trace.Finish(Clock{PerMs: 1})
			return thread
		}
		want := build(func(calls *Thread) {
			for _, step := range steps {
				if step.Frame == profile.None {
					calls.Exit(step.Ticks)
				} else {
					calls.Enter(step.Frame, step.Ticks)
				}
			}
		})
		if got := build(func(calls *Thread) { calls.Take(steps) }); !reflect.DeepEqual(got, want) {
			t.Errorf("seed %d gives other samples or calls", seed)
		}
	}
}
