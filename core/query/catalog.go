package query

import (
	"slices"

	"github.com/tracefold/tracefold/core/calltree"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// A catalog numbers the functions and paths of all a session's comparisons, so
// that both keep their meaning from one selection to the next.
type catalog struct {
	*profile.Builder
	funcs     profile.PairIndex // by name and resource
	resources profile.PairIndex // by name
	ids       calltree.IDs
}

func newCatalog() *catalog { return &catalog{Builder: profile.NewBuilder(profile.New())} }

func (c *catalog) resource(name string, kind uint8) int32 {
	text, fresh := c.Strings.Intern(name), int32(c.Resources.Len())
	resource := c.resources.Intern(text, 0, fresh)
	if resource == fresh {
		c.Resources.Add(text, none, kind)
	}
	return resource
}

func (c *catalog) function(name string, resource int32, like *SideFunc) int32 {
	f, fresh := profile.FuncNamed(c.Strings.Intern(name)), int32(c.Funcs.Len())
	fn := c.funcs.Intern(f.Name, resource, fresh)
	if fn == fresh {
		f.Resource, f.Source, f.Line, f.IsJS = resource, c.File(like.File), like.Line, like.IsJS
		c.Funcs.Add(f)
	}
	return fn
}

// An alias gives some of a side's functions, and one resource, other names.
type alias struct {
	funcs    map[string]string
	resource [2]string
}

// functions returns the catalog's function for each of a side's.
func (c *catalog) functions(side *Side, as alias) []int32 {
	resources := make([]int32, len(side.Resources))
	for i, name := range side.Resources {
		if name == as.resource[0] {
			name = as.resource[1]
		}
		resources[i] = c.resource(name, side.ResourceTypes[i])
	}
	funcs := make([]int32, len(side.Funcs))
	for i := range side.Funcs {
		f, resource := &side.Funcs[i], int32(none)
		name, renamed := as.funcs[f.Name]
		if !renamed {
			name = f.Name
		}
		if f.Resource != none {
			resource = resources[f.Resource]
		}
		funcs[i] = c.function(name, resource, f)
	}
	return funcs
}

// join returns a profile with no threads and one stack for each path of either
// side, and the weights of each side by stack.
func (c *catalog) join(sides [2]*Side, earlier alias) (*profile.Profile, [2]transform.Weights) {
	// The later side goes first, so that it gives the files, lines and categories.
	var funcs, stackOf [2][]int32
	funcs[1] = c.functions(sides[1], alias{})
	funcs[0] = c.functions(sides[0], earlier)

	p := *c.Profile
	var stacks, frames profile.PairIndex
	stacks.Reserve(len(sides[1].Func))
	for i, side := range slices.Backward(sides[:]) {
		categories := make([]int32, len(side.Palette))
		for j, category := range side.Palette {
			categories[j] = p.Meta.Category(category.Name, category.Color)
		}
		stackOf[i] = make([]int32, len(side.Func))
		for node, prefix := range side.Prefix {
			if prefix != none {
				prefix = stackOf[i][prefix]
			}
			frame := profile.FrameOf(funcs[i][side.Func[node]])
			if stackOf[i][node] = stacks.Intern(prefix, frame.Func, int32(p.Stacks.Len())); int(stackOf[i][node]) < p.Stacks.Len() {
				continue
			}
			frame.Category, frame.Subcategory = categories[side.Category[node]], 0
			index := frames.Intern(frame.Func, frame.Category, int32(p.Frames.Len()))
			if int(index) == p.Frames.Len() {
				p.Frames.Add(frame)
			}
			p.Stacks.Add(prefix, index)
		}
	}
	var weights [2]transform.Weights
	for i, side := range sides {
		merge := calltree.Paths{Node: stackOf[i], Func: p.Stacks.Frame}
		if weights[i].Self = merge.Sum(side.Self); side.Traced {
			weights[i].Calls = merge.Sum(side.Calls)
		}
	}
	return &p, weights
}
