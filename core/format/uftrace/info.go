package uftrace

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
)

const (
	infoMagic      = "Ftrace!\x00"
	infoHeaderSize = 40

	oldestVersion, newestVersion = 3, 4

	featureRelativeSymbols  = 1 << 5
	featureMaxStack         = 1 << 6
	featurePerf             = 1 << 8
	featureEstimatedReturns = 1 << 11
)

// info is the file of that name: how and where the recording was made.
type info struct {
	bigEndian bool
	// longSize is the size of the target's long and of its pointers.
	longSize int
	features uint64
	maxDepth int
	// values holds the text lines. A line "group:key=value" is under "group:key" too.
	values map[string]string
}

func (i *info) order() binary.ByteOrder {
	if i.bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// unsigned reads an integer of up to eight bytes.
func (i *info) unsigned(data []byte) (value uint64) {
	for n := range data {
		if !i.bigEndian {
			n = len(data) - 1 - n
		}
		value = value<<8 | uint64(data[n])
	}
	return value
}

// readInfo falls back on the commonest kind of recording if the file is gone.
func readInfo(dir *folder) (*info, error) {
	i := &info{longSize: 8, maxDepth: math.MaxUint16, features: featureRelativeSymbols, values: map[string]string{}}
	const assumption = "a 64-bit little-endian recording is assumed"
	data, found := dir.need("info", assumption)
	if !found {
		return i, nil
	}
	if len(data) < infoHeaderSize {
		dir.notice("info", "is cut off; %s", assumption)
		return i, nil
	}
	if !bytes.HasPrefix(data, []byte(infoMagic)) {
		return nil, fault.InFile(fault.At(fault.Malformed, 0, "this is not the header of a uftrace recording"), dir.path("info"))
	}
	i.bigEndian = data[14] == 2
	if data[15] == 1 {
		i.longSize = 4
	}
	if version := i.order().Uint32(data[8:]); version < oldestVersion || version > newestVersion {
		return nil, fault.InFile(fault.At(fault.Unsupported, 8, "the recording has uftrace data version %d, and Tracefold reads %d to %d",
			version, oldestVersion, newestVersion), dir.path("info"))
	}
	i.features = i.order().Uint64(data[16:])
	if i.features&featureMaxStack != 0 {
		i.maxDepth = int(i.order().Uint16(data[32:])) - 1
	}
	if len(data) == infoHeaderSize && i.order().Uint64(data[24:]) != 0 {
		dir.notice("info", "is cut off after its header")
	}
	for line := range dir.wholeLines("info", data[infoHeaderSize:]) {
		key, value, _ := strings.Cut(line, ":")
		if strings.HasPrefix(value, "lines=") {
			continue
		}
		i.values[key] = value
		if member, rest, ok := strings.Cut(value, "="); ok {
			i.values[key+":"+member] = rest
		}
	}
	return i, nil
}

// readThreshold returns the -t option of the recording, in nanoseconds.
func readThreshold(dir *folder) (threshold int64) {
	data, _ := dir.read("default.opts")
	words := strings.Fields(string(data))
	units := map[string]float64{"": 1, "ns": 1, "nsec": 1, "us": 1e3, "usec": 1e3, "ms": 1e6, "msec": 1e6, "s": 1e9, "sec": 1e9, "m": 60e9, "min": 60e9}
	for i := 1; i < len(words); i++ {
		unit := strings.TrimLeft(words[i], "0123456789.")
		if number, err := strconv.ParseFloat(strings.TrimSuffix(words[i], unit), 64); err == nil && words[i-1] == "-t" {
			threshold = int64(number * units[strings.ToLower(unit)])
		}
	}
	return threshold
}

// parseTime converts "seconds.fraction" to nanoseconds.
func parseTime(text string) (int64, bool) {
	seconds, fraction, _ := strings.Cut(text, ".")
	time, err := strconv.ParseUint(seconds+(fraction + "000000000")[:9], 10, 63)
	return int64(time), err == nil && seconds != ""
}
