package uftrace

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A record says that values follow it, but not how many bytes they take. That
// follows from the options of the recording, which this file applies again.

// A side is the entry or the exit of a call.
type side int

const (
	arguments side = iota
	returnValue
)

// valueSpec describes one recorded value.
type valueSpec struct {
	// place is where the recorder found the value. A function has one value per place.
	place string
	// format is the letter after the slash, or 'd'.
	format   byte
	size     int
	typeName string
	// exact is set if a rule named the function outright. No pattern overrides that.
	exact bool
}

// A rule is one element of -A or -R: "pattern@spec,spec,module".
type rule struct {
	matches func(name string) bool
	exact   bool
	module  string
	// With no specs, the rule asks for the automatic ones.
	specs []valueSpec
}

// valueRules holds the options for values, by side.
type valueRules struct {
	info  *info
	rules [2][]rule
	// builtIn has the specs of the library functions that uftrace knows.
	builtIn [2]map[string]string
	enums   enums
}

func newValueRules(i *info) *valueRules {
	v := &valueRules{info: i, enums: enums{}}
	v.enums.parse(i.values["enumauto"])
	// Old versions kept the rules for both sides together.
	returns, separate := i.values["retspec"]
	if !separate && strings.Contains(i.values["argspec"], "retval") {
		returns = i.values["argspec"]
	}
	for s, options := range [2]string{i.values["argspec"], returns} {
		for text := range strings.SplitSeq(options, ";") {
			if r, ok := v.parseRule(text, side(s)); ok {
				v.rules[s] = append(v.rules[s], r)
			}
		}
	}
	for s, key := range [2]string{"argauto", "retauto"} {
		v.builtIn[s] = map[string]string{}
		for text := range strings.SplitSeq(i.values[key], ";") {
			name, specs, _ := strings.Cut(text, "@")
			v.builtIn[s][shortName(name)] = specs
		}
	}
	return v
}

func (v *valueRules) parseRule(text string, s side) (r rule, ok bool) {
	pattern, actions, _ := strings.Cut(text, "@")
	r.specs, r.module, ok = v.parseActions(actions, s)
	pattern = shortName(pattern)
	r.matches, r.exact = func(name string) bool { return name == pattern }, true
	switch kind := v.info.values["pattern_type"]; {
	case kind == "simple" || !strings.ContainsAny(pattern, ".?*+-^$|()[]{}"):
	case kind == "glob":
		// Names are not paths, so a slash must be a letter like any other.
		glob := strings.NewReplacer("[!", "[^", "/", "\x00").Replace(pattern)
		r.matches, r.exact = func(name string) bool {
			matched, _ := path.Match(glob, strings.ReplaceAll(name, "/", "\x00"))
			return matched
		}, false
	case !strings.HasPrefix(pattern, "operator "):
		if compiled, err := regexp.Compile(pattern); err == nil {
			r.matches, r.exact = compiled.MatchString, false
		}
	}
	return r, ok && text != ""
}

// parseActions returns the specs of one side. One bad spec voids them all.
func (v *valueRules) parseActions(actions string, s side) (specs []valueSpec, module string, ok bool) {
	for action := range strings.SplitSeq(actions, ",") {
		isReturn := strings.HasPrefix(action, "retval")
		if !isReturn && !strings.HasPrefix(action, "arg") && !strings.HasPrefix(action, "fparg") {
			if module == "" && action != "auto-args" {
				module = action
			}
		} else if isReturn == (s == returnValue) {
			spec, ok := v.parseSpec(action)
			if !ok {
				return nil, "", false
			}
			specs = append(specs, spec)
		}
	}
	return specs, module, true
}

// parseSpec reads "argN", "fpargN" or "retval", then "/format" and "%location".
func (v *valueRules) parseSpec(text string) (spec valueSpec, ok bool) {
	text, location, located := strings.Cut(text, "%")
	name, format, _ := strings.Cut(text, "/")
	spec = valueSpec{place: name, format: 'd', size: v.info.longSize}
	if strings.HasPrefix(name, "fparg") {
		spec.format = 'f'
	}
	if format != "" && (format[0] > '9' || spec.format != 'f') {
		spec.format, format = format[0], format[1:]
	}
	size, typeName, _ := strings.Cut(format, ":")
	number, err := strconv.ParseUint(size, 10, 16)
	switch spec.typeName = typeName; {
	case strings.IndexByte("diuxoscfSpet", spec.format) < 0 || size != "" && err != nil:
		return spec, false
	case spec.format == 't':
		spec.size = int(number)
	case number == 80 && spec.format == 'f':
		spec.size = 10
		if strings.HasPrefix(v.info.values["cpuinfo:desc"], "ARMv") && v.info.longSize == 4 {
			spec.size = 8 // long double is double there
		}
	case number == 8 || number == 16 || number == 32 || number == 64:
		spec.size = int(number) / 8
	case size != "":
		return spec, false
	case spec.format == 'c':
		spec.size = 1
	case spec.format == 'f':
		spec.size = 8
	}
	switch {
	case strings.HasPrefix(location, "stack"):
		spec.place = "stack" + strings.TrimPrefix(location[len("stack"):], "+")
	case located: // a struct in several registers goes by the last
		spec.place = strings.ToLower(location[strings.LastIndexByte(location, '+')+1:])
	case spec.format == 'f':
		spec.place = "fp" + strings.TrimPrefix(name, "fp")
	}
	return spec, true
}

// specsOf returns the values that one side of a function's calls holds.
func (v *valueRules) specsOf(f *function, s side) []valueSpec {
	short := shortName(f.symbol.name)
	automatic, _, _ := v.parseActions(f.debug.specs[s], s)
	if len(automatic) == 0 {
		automatic, _, _ = v.parseActions(v.builtIn[s][short], s)
	}
	// With --demangle, the recorder matched one of the other spellings.
	for _, name := range [...]string{short, f.symbol.name, f.name} {
		var specs []valueSpec
		for _, r := range v.rules[s] {
			if !r.covers(f) || !r.matches(name) {
				continue
			}
			if len(r.specs) == 0 {
				r.specs = automatic
			}
			specs = mergeSpecs(specs, r.specs, r.exact)
		}
		if len(specs) > 0 {
			return specs
		}
		if v.info.values["auto-args"] != "" && len(automatic) > 0 {
			break
		}
	}
	return mergeSpecs(nil, automatic, false)
}

func (r *rule) covers(f *function) bool {
	if strings.EqualFold(r.module, "plt") {
		return f.symbol.kind == 'P'
	}
	return strings.HasPrefix(path.Base(f.module.path), r.module)
}

func mergeSpecs(specs, added []valueSpec, exact bool) []valueSpec {
	for _, spec := range added {
		spec.exact = exact
		if i := slices.IndexFunc(specs, func(old valueSpec) bool { return old.place == spec.place }); i < 0 {
			specs = append(specs, spec)
		} else if exact || !specs[i].exact {
			specs[i] = spec
		}
	}
	return specs
}
