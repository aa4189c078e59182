package main

import (
	"log"
	"slices"
)

const (
	customSection = 0
	importSection = 2
	codeSection   = 10
	dataSection   = 11
	headerSize    = 8
)

type section struct {
	id      byte
	content []byte
}

type module struct {
	header   []byte
	sections []section
	imports  int
	bodies   [][]byte
	indexes  map[string]int
}

func parseModule(data []byte) *module {
	c := cursor{data: data}
	m := &module{header: c.take(headerSize), indexes: map[string]int{}}
	for !c.done() {
		s := section{c.take(1)[0], c.sized()}
		m.sections = append(m.sections, s)
		content := cursor{data: s.content}
		switch {
		case s.id == importSection:
			m.imports = content.unsigned()
		case s.id == codeSection:
			for range content.unsigned() {
				m.bodies = append(m.bodies, content.sized())
			}
		case s.id == customSection && string(content.sized()) == "name":
			content.take(1)
			names := cursor{data: content.sized()}
			for range names.unsigned() {
				index := names.unsigned()
				m.indexes[string(names.sized())] = index
			}
		}
	}
	return m
}

func (m *module) index(name string) int {
	index, found := m.indexes[name]
	if !found {
		log.Fatalf("no function is named %s; link without -s", name)
	}
	return index
}

func (m *module) encode(keepNames bool) []byte {
	out := slices.Clone(m.header)
	for _, s := range m.sections {
		switch {
		case s.id == customSection && !keepNames:
			continue
		case s.id == codeSection:
			s.content = appendUnsigned(nil, len(m.bodies))
			for _, body := range m.bodies {
				s.content = appendSized(s.content, body)
			}
		case s.id == dataSection:
			image := memoryImage(s.content)
			if !keepNames {
				strip(image)
			}
			s.content = encodeData(image)
		}
		out = appendSized(append(out, s.id), s.content)
	}
	return out
}

// memoryImage returns memory as the data segments fill it.
func memoryImage(content []byte) (image []byte) {
	c := cursor{data: content}
	for range c.unsigned() {
		c.take(2) // memory 0, i32.const
		address := c.signed()
		c.take(1)
		data := c.sized()
		image = append(image, make([]byte, max(address+len(data)-len(image), 0))...)
		copy(image[address:], data)
	}
	return image
}

// encodeData leaves out only long runs of zeros. Go leaves out short ones too,
// and its 100,000 segments are slow to load and compress badly.
func encodeData(image []byte) []byte {
	const longRun = 256
	var segments []byte
	count := 0
	for start := 0; start < len(image); start++ {
		if image[start] == 0 {
			continue
		}
		end := start
		for i := start; i < len(image) && i < end+longRun; i++ {
			if image[i] != 0 {
				end = i + 1
			}
		}
		segments = appendSized(append(appendSigned(append(segments, 0, opI32Const), start), opEnd), image[start:end])
		count, start = count+1, end
	}
	return append(appendUnsigned(nil, count), segments...)
}
