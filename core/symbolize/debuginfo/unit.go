package debuginfo

import (
	"sort"
)

// unit is a compilation unit, or a partial one that others refer to.
type unit struct {
	data *Data
	encoding
	// The header is at start, and the root entry at first.
	start, first, end uint64
	abbrevOffset      uint64
	// abbrevs is nil until open has set the rest.
	abbrevs                                      *abbrevs
	base, addrBase, strOffsetsBase, rnglistsBase uint64
}

// The unit types of DWARF 5 whose header has more fields.
const (
	unitType         = 2
	unitSkeleton     = 4
	unitSplitCompile = 5
	unitSplitType    = 6
)

// eachUnit visits the units, reading their headers the first time.
func (d *Data) eachUnit(visit func(*unit) (more bool)) {
	for i := 0; i < len(d.units) || d.readHeader(); i++ {
		if !visit(d.units[i]) {
			return
		}
	}
}

// readHeader adds the next unit that can hold code, if there is one.
func (d *Data) readHeader() bool {
	for d.scanned < d.info.Size {
		c := d.info.cursor(d.scanned)
		u := unit{data: d, start: d.scanned}
		u.end, u.offsetSize = c.length()
		if d.scanned = u.end; c.offset() == u.end {
			continue // padding
		}
		kind := uint8(0)
		switch u.version = uint16(c.fixed(2)); u.version {
		case 2, 3, 4:
			u.abbrevOffset, u.addressSize = c.fixed(u.offsetSize), c.byte()
		case 5:
			kind, u.addressSize, u.abbrevOffset = c.byte(), c.byte(), c.fixed(u.offsetSize)
		default:
			c.fail("a unit of a version other than 2 to 5")
		}
		if u.addressSize == 0 || u.addressSize > 8 {
			c.fail("an impossible size of addresses")
		}
		if kind == unitSkeleton || kind == unitSplitCompile {
			c.at += 8
		}
		if u.first = c.offset(); kind != unitType && kind != unitSplitType && u.first < u.end {
			kept := u
			d.units = append(d.units, &kept)
			return true
		}
	}
	return false
}

func (d *Data) placeOf(offset uint64) place {
	for d.scanned <= offset && d.readHeader() {
		d.spend(1)
	}
	i := sort.Search(len(d.units), func(i int) bool { return d.units[i].end > offset })
	if i == len(d.units) || offset < d.units[i].first {
		return place{}
	}
	if d.units[i].abbrevs == nil {
		d.units[i].open()
	}
	return place{d.units[i], offset}
}

// open makes the unit's entries readable and returns its root.
func (u *unit) open() entry {
	d := u.data
	// Neighbours share a table if any units do.
	if d.lastAbbrevs == nil || d.lastAbbrevOffset != u.abbrevOffset || d.lastAbbrevs.encoding != u.encoding {
		d.lastAbbrevs = &abbrevs{encoding: u.encoding, rest: d.abbrev.cursor(u.abbrevOffset)}
		d.lastAbbrevOffset = u.abbrevOffset
	}
	u.abbrevs = d.lastAbbrevs
	root := u.entryAt(u.first)
	u.addrBase, u.strOffsetsBase, u.rnglistsBase = root[slotAddrBase].number, root[slotStrOffsetsBase].number, root[slotRnglistsBase].number
	u.base, _ = u.address(root[slotLowPC])
	return root
}

func (u *unit) entryAt(offset uint64) (e entry) {
	c := u.data.info.cursor(offset)
	if code := c.unsigned(); code != 0 {
		u.read(u.abbrev(code), &c, &e)
	}
	return e
}

func (u *unit) read(a *abbrev, c *cursor, into *entry) {
	u.data.spend(len(a.read.steps))
	*into = entry{}
	a.read.run(c, u.encoding, into)
}

// maxReferences ends a cycle of references. Real chains have two or three.
const maxReferences = 16

// nameAt returns the linkage name of a function, or else its plain name. Either
// may be on the abstract instance or the declaration that the entry refers to.
func nameAt(at place) string {
	var plain value
	var plainUnit *unit
	for hops := 0; at.unit != nil && hops < maxReferences; hops++ {
		u := at.unit
		e := u.entryAt(at.offset)
		if name := u.text(e[slotLinkageName], &u.data.info); name != "" {
			return name
		}
		if plainUnit == nil && e[slotName].present() {
			plain, plainUnit = e[slotName], u
		}
		if e[slotOrigin].present() {
			at = u.reference(e[slotOrigin])
		} else {
			at = u.reference(e[slotSpecification])
		}
	}
	if plainUnit == nil {
		return ""
	}
	return plainUnit.text(plain, &plainUnit.data.info)
}
