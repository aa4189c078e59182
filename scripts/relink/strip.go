package main

import (
	"bytes"
	"encoding/binary"
	"log"
	"maps"
	"slices"
)

// The layout of Go's table of functions, as in runtime.moduledata, pcHeader and _func.
const (
	bucketsAt  = 19 * 8
	funcDataAt = 40 * 8

	funcCountAt = 8
	offsetsAt   = 32

	nameAt      = 4
	pcspAt      = 16
	pcfileAt    = 20
	pclnAt      = 24
	npcdataAt   = 28
	cuOffsetAt  = 32
	startLineAt = 36
	nfuncdataAt = 43
	pcdataAt    = 44

	noData = 1<<32 - 1
)

var (
	// tableMagic starts the table in this layout, for 8-byte pointers.
	tableMagic = []byte{0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8}
	// These indexes are those of internal/abi. They serve preemption by signals,
	// which wasm lacks, and the printing of inlined calls and of arguments.
	unusedPCData   = []int{0, 2, 3}
	unusedFuncData = []int{3, 5, 6}
)

func word(data []byte, at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }

func setWord(data []byte, at, value int) { binary.LittleEndian.PutUint32(data[at:], uint32(value)) }

func findOnce(image, pattern []byte) []byte {
	at := bytes.Index(image, pattern)
	if at < 0 || at != bytes.LastIndex(image, pattern) {
		log.Fatal("Go's table of functions has changed")
	}
	return image[at:]
}

// strip blanks what serves only the stack trace of a crash: file names, line
// numbers, and the names of functions other than the runtime's own.
func strip(image []byte) {
	table := findOnce(image, tableMagic)
	start := len(image) - len(table)
	// The module's description starts with the addresses of the table and of its names.
	module := findOnce(image, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(start)), uint64(start+word(table, offsetsAt))))
	isUsed := map[int]bool{} // by the offset of each item of data
	names, units, values, funcs := word(table, offsetsAt), word(table, offsetsAt+8), word(table, offsetsAt+24), word(table, offsetsAt+32)
	// The runtime takes an offset of 0 for none.
	keptNames, keptValues := pool{data: []byte{0}}, pool{data: []byte{0}}
	count := word(table, funcCountAt)
	for i := range count {
		f := table[funcs+word(table, funcs+8*i+4):]
		name, _, _ := bytes.Cut(table[names+word(f, nameAt):], []byte{0})
		if setWord(f, nameAt, 0); bytes.HasPrefix(name, []byte("runtime.")) || bytes.HasPrefix(name, []byte("reflect.m")) {
			setWord(f, nameAt, keptNames.add(append(slices.Clone(name), 0)))
		}
		keep := func(at int) { setWord(f, at, keptValues.add(runAt(table[values:], word(f, at)))) }
		keep(pcspAt)
		for _, at := range []int{pcfileAt, pclnAt, cuOffsetAt, startLineAt} {
			setWord(f, at, 0)
		}
		for n := range word(f, npcdataAt) {
			if slices.Contains(unusedPCData, n) {
				setWord(f, pcdataAt+4*n, 0)
			}
			keep(pcdataAt + 4*n)
		}
		for n := range int(f[nfuncdataAt]) {
			at, used := pcdataAt+4*(word(f, npcdataAt)+n), !slices.Contains(unusedFuncData, n)
			if offset := word(f, at); offset != noData {
				isUsed[offset] = isUsed[offset] || used
			}
			if !used {
				setWord(f, at, noData)
			}
		}
	}
	data, buckets := word(module, funcDataAt), word(module, bucketsAt)
	offsets := slices.Sorted(maps.Keys(isUsed))
	if data < start+funcs || data+offsets[len(offsets)-1] > buckets {
		log.Fatal("Go's description of the module has changed")
	}
	for i, offset := range offsets[:len(offsets)-1] {
		if !isUsed[offset] {
			clear(image[data+offset : data+offsets[i+1]])
		}
	}
	clear(table[names:funcs])
	copy(table[names:units], keptNames.data)
	copy(table[values:funcs], keptValues.data)
	stripBuckets(image[buckets:], count)
}

// pool stores equal items once.
type pool struct {
	data    []byte
	offsets map[string]int
}

func (p *pool) add(item []byte) int {
	if p.offsets == nil {
		p.offsets = map[string]int{"": 0}
	}
	offset, known := p.offsets[string(item)]
	if !known {
		offset, p.data = len(p.data), append(p.data, item...)
		p.offsets[string(item)] = offset
	}
	return offset
}

// runAt returns a run of pairs of changes to a value and a pc. A 0 ends it,
// unless that is the first change.
func runAt(values []byte, start int) []byte {
	c := cursor{values, start}
	for first := true; start != 0 && (c.unsigned() != 0 || first); first = false {
		c.unsigned()
	}
	return values[start:c.at]
}

// stripBuckets blanks most of the 2 MB index from pcs to functions. It has 16
// buckets for each function, and in wasm the runtime looks only in the first.
func stripBuckets(buckets []byte, functions int) {
	const bucketSize, perFunction = 20, 16
	for function := range functions - 1 {
		if word(buckets, 0) != function {
			log.Fatal("Go's index of functions has changed")
		}
		clear(buckets[bucketSize : bucketSize*perFunction])
		buckets = buckets[bucketSize*perFunction:]
	}
}
