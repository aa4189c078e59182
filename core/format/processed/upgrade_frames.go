package processed

import (
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

func nameLibs(d *document, sc *scope) {
	for i := range sc.libs {
		upgrade.LibNames(&sc.libs[i], d.Meta.Extra.Text("abi"))
	}
}

// groupScriptsByOrigin makes the resource of a script from the web its origin.
// Sharing the tables joins those that become equal.
func groupScriptsByOrigin(d *document, sc *scope) {
	origins := profile.NewBuilder(&profile.Profile{Strings: d.Strings})
	r := &sc.Resources
	for i, kind := range r.Type {
		if url := d.Strings.Get(r.Name[i]); kind == profile.ResourceURL && strings.HasPrefix(url, "http") {
			origin := origins.URLResource(url)
			r.Name[i], r.Host[i], r.Type[i] = origins.Resources.Name[origin], origins.Resources.Host[origin], origins.Resources.Type[origin]
		}
	}
}

// splitScriptLocations takes the file and line out of names of the forms
// "name (url:line)" and "url:line".
func splitScriptLocations(d *document, sc *scope) {
	for fn, isJS := range sc.Funcs.IsJS {
		name, place := "", sc.FuncName(int32(fn))
		if open := strings.LastIndex(place, " ("); open >= 0 && strings.HasSuffix(place, ")") {
			name, place = place[:open], place[open+2:len(place)-1]
		}
		url, line, ok := profile.CutNumber(place, ':')
		if isJS == 0 || !ok {
			continue
		}
		// A script that another one loaded is named "loader -> script".
		if arrow := strings.LastIndex(url, " -> "); arrow >= 0 {
			url = url[arrow+len(" -> "):]
		}
		if name == "" {
			name = url
		}
		sc.Funcs.Name[fn], sc.funcFile[fn], sc.Funcs.Line[fn] = d.Strings.Intern(name), d.Strings.Intern(url), line
	}
}

// splitColumnNumbers repairs functions whose line was taken for a part of the
// file name, and whose column for the line.
func splitColumnNumbers(d *document, sc *scope) {
	f := &sc.Funcs
	for fn, isJS := range f.IsJS {
		if file, line, ok := profile.CutNumber(d.Strings.Get(sc.funcFile[fn]), ':'); ok && isJS != 0 {
			sc.funcFile[fn], f.Line[fn], f.Column[fn] = d.Strings.Intern(file), line, f.Line[fn]
		}
	}
}

func guessRelevantForJS(d *document, sc *scope) {
	for fn, name := range sc.Funcs.Name {
		label, relevant := upgrade.RelevantForJS(d.Strings.Get(name))
		sc.Funcs.Name[fn], sc.Funcs.RelevantForJS[fn] = d.Strings.Intern(label), profile.Flag(relevant)
	}
}

// categorizeFrames turns category bits into indexes. Names fill the gaps, since
// no bit stood for idle time or the DOM.
func categorizeFrames(_ *document, sc *scope) {
	for frame, fn := range sc.Frames.Func {
		name, category := sc.FuncName(fn), &sc.Frames.Category[frame]
		switch known := categoryOfFunc(name); {
		case known != profile.None:
			*category = known
		case *category != profile.None && sc.Funcs.IsJS[fn] == 0 && upgrade.IsDOMCall(name):
			*category = upgrade.DOM
		default:
			*category = upgrade.CategoryOfBit(*category)
		}
	}
}

// categoryOfFunc knows the functions that Firefox Profiler does.
func categoryOfFunc(name string) int32 {
	const queue, getEvent = "mozilla::ThreadEventQueue<mozilla::", ">::GetEvent(bool,mozilla::EventPriority *)"
	switch name {
	case queue + "EventQueue" + getEvent,
		queue + "PrioritizedEventQueue<mozilla::EventQueue> " + getEvent,
		queue + "PrioritizedEventQueue<mozilla::LabeledEventQueue> " + getEvent,
		"-[GeckoNSApplication nextEventMatchingMask:untilDate:inMode:dequeue:]",
		"base::MessagePumpDefault::Run(base::MessagePump::Delegate*)",
		"mozilla::image::DecodePoolImpl::PopWorkLocked(bool)",
		"mozilla::widget::WinUtils::WaitForMessage(unsigned long)",
		"PollWrapper(_GPollFD*, unsigned int, int)":
		return upgrade.Idle
	case "Events::ProcessGeckoEvents", "g_main_context_dispatch", "nsAppShell::ProcessGeckoEvents", "widget::ChildView::drawUsingOpenGL":
		return upgrade.Other
	case "JS::EvaluateString", "js::RunScript":
		return upgrade.JavaScript
	case "nsContentSink::StartLayout(bool)", "nsLayoutUtils::GetFrameForPoint", "nsRefreshDriver::Tick":
		return upgrade.Layout
	case "Paint::PresShell::Paint", "mozilla::layers::PaintThread::AsyncPaintContents(mozilla::layers::CompositorBridgeChild *," +
		"mozilla::layers::CapturedPaintState *,bool (*)(mozilla::layers::CapturedPaintState *))":
		return upgrade.Graphics
	case "nsCCUncollectableMarker::Observe(nsISupports*, char const*, char16_t const*)":
		return upgrade.GC
	}
	switch label, _, _ := strings.Cut(name, " "); label {
	case "layout::DoReflow", "PresShell::DoFlushPendingNotifications", "PresShell::DoReflow":
		return upgrade.Layout
	case "JS::Compile":
		return upgrade.JavaScript
	}
	return profile.None
}

// funcsToSymbols makes a native symbol of each function in a library.
func funcsToSymbols(_ *document, sc *scope) {
	sc.Symbols = profile.SymbolTable{}
	symbols := slices.Repeat([]int32{profile.None}, sc.Funcs.Len())
	for fn, resource := range sc.Funcs.Resource {
		if resource == profile.None || sc.Resources.Type[resource] != profile.ResourceLibrary || sc.resourceLib[resource] == profile.None {
			continue
		}
		address := 0.0
		if sc.funcAddress[fn] > 0 {
			address = sc.funcAddress[fn]
		}
		symbols[fn] = sc.Symbols.Add(sc.resourceLib[resource], sc.Funcs.Name[fn], address, math.NaN())
	}
	for frame, fn := range sc.Frames.Func {
		sc.Frames.Symbol[frame] = symbols[fn]
	}
}

// moveCategoriesToFrames serves producers that gave categories to stacks alone.
func moveCategoriesToFrames(_ *document, sc *scope) {
	f := &sc.Frames
	if !sc.hasFrameCategories {
		for stack, category := range sc.stackCategory {
			f.Category[sc.Stacks.Frame[stack]] = category
		}
		for stack, subcategory := range sc.stackSubcategory {
			f.Subcategory[sc.Stacks.Frame[stack]] = subcategory
		}
	}
	for frame, category := range f.Category {
		if category != profile.None && f.Subcategory[frame] == profile.None {
			f.Subcategory[frame] = 0
		}
	}
}

// implementationsToSubcategories keeps the JIT tiers of a profile from before
// subcategories told them.
func implementationsToSubcategories(d *document) {
	js := slices.IndexFunc(d.Meta.Categories, func(c profile.Category) bool { return c.Name == "JavaScript" })
	if js < 0 || slices.ContainsFunc(d.Meta.Categories, func(c profile.Category) bool { return len(c.Subcategories) != 1 }) {
		return
	}
	names, tiers := &d.Meta.Categories[js].Subcategories, map[int32]int32{}
	for _, sc := range d.own {
		for frame, tier := range sc.implementation {
			if tier == profile.None {
				continue
			}
			if tiers[tier] == 0 {
				tiers[tier], *names = int32(len(*names)), append(*names, "JIT ("+d.Strings.Get(tier)+")")
			}
			sc.Frames.Category[frame], sc.Frames.Subcategory[frame] = int32(js), tiers[tier]
		}
	}
}

func filesToSources(d *document) {
	sources := profile.NewBuilder(d.Profile)
	for _, sc := range d.own {
		for fn, file := range sc.funcFile {
			if file != profile.None {
				sc.Funcs.Source[fn] = sources.Source(profile.SourceNamed(file))
			}
		}
	}
}

func moveLibsToFrames(d *document) {
	for frame, fn := range d.Frames.Func {
		if resource := d.Funcs.Resource[fn]; resource != profile.None {
			d.Frames.Lib[frame] = d.shared.resourceLib[resource]
		}
	}
}
