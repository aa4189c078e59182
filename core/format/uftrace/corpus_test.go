package uftrace

import (
	"archive/tar"
	"bytes"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func untar(t *testing.T, path string) (files []input.File) {
	archive := tar.NewReader(bytes.NewReader(profiletest.ReadFile(t, path)))
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		if err != nil {
			t.Fatal(err)
		}
		if data, _ := io.ReadAll(archive); header.Typeflag == tar.TypeReg {
			files = append(files, input.FromBytes(header.Name, data))
		}
	}
	return files
}

func TestCorpus(t *testing.T) {
	// The report counts inherited frames as calls, and omits abandoned ones.
	forked := []string{"main", "fork", "vfork", "spawn_plain", "spawn_exec", "spawn_vfork", "run_program"}
	wrongInReport := map[string][]string{
		"longjmp":   {"_setjmp", "dive", "longjmp"},
		"fork-exec": forked,
		// It also ends the last child's open calls when its parent ends.
		"sched-fork-exec": append([]string{"descend", "fatal", "exit"}, forked...),
	}
	for _, path := range profiletest.Corpus(t, "uftrace/*/data.tar.gz") {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			o := open(t, untar(t, path))
			for _, notice := range o.Notices {
				if !strings.Contains(notice, "made no recorded call") {
					t.Errorf("notice: %s", notice)
				}
			}
			o.checkReport(string(profiletest.ReadFile(t, dir+"/report.txt")), wrongInReport[filepath.Base(dir)]...)
			o.checkReplay(string(profiletest.ReadFile(t, dir+"/replay.txt.gz")))
			if _, err := os.Stat(dir + "/self-ns.folded.gz"); err == nil {
				o.checkFolded(string(profiletest.ReadFile(t, dir+"/self-ns.folded.gz")))
			}
		})
	}
}

func (o opened) checkFolded(folded string) {
	got, want := map[string]int{}, map[string]int{}
	for _, thread := range o.Threads {
		for i, stack := range thread.Samples.Stack {
			path := ""
			for ; stack != profile.None; stack = o.Stacks.Prefix[stack] {
				path = o.nameOf(stack) + ";" + path
			}
			if ns := int(math.Round(thread.Samples.Weight[i] * 1e6)); ns > 0 && path != "" {
				got[strings.TrimSuffix(path, ";")] += ns
			}
		}
	}
	for line := range strings.Lines(folded) {
		space := strings.LastIndexByte(line, ' ')
		if ns, _ := strconv.Atoi(strings.TrimSpace(line[space:])); ns > 0 {
			want[line[:space]] += ns
		}
	}
	// Uftrace prints no more digits than the path has letters.
	for path := range got {
		for len(strconv.Itoa(got[path])) > len(path) {
			got[path] /= 10
		}
	}
	if !maps.Equal(got, want) {
		o.t.Errorf("the self times of stacks are\n%v, want\n%v", got, want)
	}
}
