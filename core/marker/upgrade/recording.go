package upgrade

import (
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// ProcessType derives a missing process type from the thread's name, which
// once stood for it.
func ProcessType(t *profile.Thread) {
	switch {
	case t.ProcessType != "":
	case t.Name == "Content":
		t.Name, t.ProcessType = "GeckoMain", "tab"
	case t.Name == "Plugin":
		t.ProcessType = "plugin"
	default:
		t.ProcessType = "default"
	}
}

// LibNames fills in the names of a library whose "name" is its path, and which
// has "pdb" members if it is from Windows. The abi is that of the recording.
func LibNames(lib *profile.Object, abi string) {
	if lib.Has("debugName") {
		return
	}
	path, debugName := lib.Text("name"), lib.Text("pdbName")
	if debugName == "" {
		debugName = path[strings.LastIndexByte(path, '/')+1:]
	}
	if !lib.Has("breakpadId") {
		signature := strings.NewReplacer("{", "", "}", "", "-", "").Replace(lib.Text("pdbSignature"))
		lib.SetText("breakpadId", strings.ToUpper(signature)+lib.Text("pdbAge"))
	}
	if abi == "x86_64-gcc3" {
		abi = "x86_64"
	}
	*lib = lib.Without("pdbName", "pdbSignature", "pdbAge")
	lib.SetText("path", path)
	lib.SetText("name", strings.TrimSuffix(debugName, ".pdb"))
	lib.SetText("debugName", debugName)
	lib.SetText("arch", abi)
}

// SharedLib converts a library as one process has mapped it, and leaves the mapping out.
func SharedLib(mapped profile.Object) profile.Lib {
	return profile.ParseLib(mapped.Only("arch", "name", "path", "debugName", "debugPath", "breakpadId", "codeId"))
}
