package debuginfo

import (
	"path"
	"strings"
)

// lineTable is the line program of one unit.
type lineTable struct {
	unit *unit
	encoding
	program     cursor
	end         uint64
	addressStep uint64
	lineBase    int8
	lineRange   uint8
	// operands counts those of each standard opcode. The special opcodes follow.
	operands []uint8

	workDirectory string
	directories   []lineFile
	files         []lineFile
}

// lineFile is a file or directory. Few are ever asked for, so the path is lazy.
type lineFile struct {
	name      value
	directory uint64
	path      string
}

const (
	opExtended = iota
	opCopy
	opAdvancePC
	opAdvanceLine
	opSetFile
	opConstAddPC     = 8
	opFixedAdvancePC = 9

	extendedEndSequence = 1
	extendedSetAddress  = 2

	contentPath      = 1
	contentDirectory = 2
)

func (u *unit) lineTable(root *entry) *lineTable {
	t := &lineTable{unit: u, encoding: u.encoding, workDirectory: u.text(root[slotDirectory], &u.data.info)}
	if !root[slotLines].present() {
		return t
	}
	c := u.data.line.cursor(root[slotLines].number)
	t.end, t.offsetSize = c.length()
	u.data.spend(int(t.end - c.offset()))
	if t.version = uint16(c.fixed(2)); t.version < 2 || t.version > 5 {
		c.fail("a line table of a version other than 2 to 5")
	}
	if t.version == 5 {
		c.at += 2 // the sizes of addresses and segment selectors
	}
	headerLength := c.fixed(t.offsetSize)
	t.program = c
	t.program.skip(headerLength)
	t.addressStep = uint64(c.byte())
	if t.version >= 4 {
		c.at++ // operations per instruction
	}
	c.at++ // whether rows are statements
	t.lineBase, t.lineRange = int8(c.byte()), c.byte()
	if t.operands = make([]uint8, c.byte()); t.lineRange == 0 || len(t.operands) == 0 {
		c.fail("an impossible line table")
	}
	for op := 1; op < len(t.operands); op++ {
		t.operands[op] = c.byte()
	}
	if t.version == 5 {
		t.directories = t.readFiles(&c)
		t.files = t.readFiles(&c)
	} else {
		t.directories = t.readOldFiles(&c, false)
		t.files = t.readOldFiles(&c, true)
	}
	return t
}

func (t *lineTable) readFiles(c *cursor) (files []lineFile) {
	fields := make([]struct {
		content uint64
		form    form
	}, c.byte())
	for i := range fields {
		fields[i].content, fields[i].form = c.unsigned(), form(c.unsigned())
	}
	for range c.unsigned() {
		var file lineFile
		start := c.offset()
		for _, field := range fields {
			switch v := c.value(field.form, t.encoding); field.content {
			case contentPath:
				file.name = v
			case contentDirectory:
				file.directory = v.number
			}
		}
		if c.offset() == start || c.offset() > t.end {
			c.fail("an endless list of files")
		}
		files = append(files, file)
	}
	return files
}

// readOldFiles reads a list from before DWARF 5, whose indexes count from 1.
func (t *lineTable) readOldFiles(c *cursor, hasDetails bool) []lineFile {
	for files := make([]lineFile, 1); c.offset() < t.end; {
		file := lineFile{name: value{formString, c.offset()}}
		if len(c.text()) == 0 {
			return files
		}
		if hasDetails {
			file.directory, _, _ = c.unsigned(), c.unsigned(), c.unsigned()
		}
		files = append(files, file)
	}
	c.fail("an endless list of files")
	return nil
}

// path returns the whole path of a file, or "" if there is no such file.
func (t *lineTable) path(index uint64) string {
	if index >= uint64(len(t.files)) || !t.files[index].name.present() {
		return ""
	}
	file, u := &t.files[index], t.unit
	if file.path == "" {
		name := u.text(file.name, &u.data.line)
		if file.directory < uint64(len(t.directories)) {
			name = within(u.text(t.directories[file.directory].name, &u.data.line), name)
		}
		// In DWARF 5, directory 0 is the working directory itself.
		if t.version < 5 || file.directory != 0 || !strings.HasPrefix(name, t.workDirectory+"/") {
			name = within(t.workDirectory, name)
		}
		if name != "" {
			// Units reach one header by different ways, and its functions should merge.
			file.path = path.Clean(name)
		}
	}
	return file.path
}

func within(directory, name string) string {
	hasDrive := len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
	if directory == "" || hasDrive || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`) {
		return name
	}
	return directory + "/" + name
}

// row is the state of a line program.
type row struct {
	address, file uint64
	line          int64
}

// locate sets the file and line of each of the sorted targets that has a row.
func (t *lineTable) locate(targets []target) {
	for t.program.offset() < t.end {
		t.runSequence(targets)
	}
}

func (t *lineTable) runSequence(targets []target) {
	c := &t.program
	state := row{file: 1, line: 1}
	var previous row
	next := -1 // the first target that the sequence has not passed
	for ended := false; !ended && c.offset() < t.end; {
		switch op := c.byte(); {
		case int(op) >= len(t.operands):
			special := op - uint8(len(t.operands))
			state.address += uint64(special/t.lineRange) * t.addressStep
			state.line += int64(t.lineBase) + int64(special%t.lineRange)
		case op == opExtended:
			if ended = t.runExtended(&state); !ended {
				continue
			}
		case op != opCopy:
			t.runStandard(op, &state)
			continue
		}
		if next < 0 {
			if next = firstTarget(targets, state.address); state.address < t.unit.data.codeStart {
				next = len(targets)
			}
		}
		for ; next < len(targets) && targets[next].address < state.address; next++ {
			t.unit.data.spend(1)
			if found := &targets[next]; !found.hasRow {
				found.hasRow, found.file, found.line = true, previous.file, previous.line
			}
		}
		previous = state
	}
}

func (t *lineTable) runExtended(state *row) (ended bool) {
	c := &t.program
	length := c.unsigned()
	if length == 0 {
		return false
	}
	op := c.byte()
	if op == extendedSetAddress && length <= 9 {
		state.address = c.fixed(uint8(length - 1))
	} else {
		c.skip(length - 1)
	}
	return op == extendedEndSequence
}

func (t *lineTable) runStandard(op uint8, state *row) {
	c := &t.program
	switch op {
	case opAdvancePC:
		state.address += c.unsigned() * t.addressStep
	case opAdvanceLine:
		state.line += c.signed()
	case opSetFile:
		state.file = c.unsigned()
	case opConstAddPC:
		state.address += uint64((255-uint8(len(t.operands)))/t.lineRange) * t.addressStep
	case opFixedAdvancePC:
		state.address += c.fixed(2)
	default:
		for range t.operands[op] {
			c.unsigned()
		}
	}
}
