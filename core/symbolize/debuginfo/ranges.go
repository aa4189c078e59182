package debuginfo

// span is the addresses from low up to, but not including, high.
type span struct{ low, high uint64 }

// The kinds of entry in a range list of DWARF 5.
const (
	rangeEnd = iota
	rangeBaseIndex
	rangeIndexIndex
	rangeIndexLength
	rangeOffsets
	rangeBase
	rangeStartEnd
	rangeStartLength
)

// spans returns the code of an entry. The result lasts until the next call.
func (u *unit) spans(e *entry) []span {
	d := u.data
	d.spans = d.spans[:0]
	switch list := e[slotRanges]; {
	case list.form == formRnglistx:
		u.readRangeList(u.rnglistsBase + d.rnglists.element(u.rnglistsBase, list.number, u.offsetSize))
	case list.present() && u.version >= 5:
		u.readRangeList(list.number)
	case list.present():
		u.readOldRanges(list.number)
	case e[slotHighPC].present():
		low, _ := u.address(e[slotLowPC])
		high, isAddress := u.address(e[slotHighPC])
		if !isAddress {
			high = low + e[slotHighPC].number
		}
		d.addSpan(low, high)
	}
	return d.spans
}

// addSpan leaves out code that the linker discarded. Its addresses count from 0
// and can reach into the real code of a position-independent file.
func (d *Data) addSpan(low, high uint64) {
	d.spend(1)
	if low >= d.codeStart && low < high {
		d.spans = append(d.spans, span{low, high})
	}
}

func (u *unit) readOldRanges(offset uint64) {
	c, base := u.data.ranges.cursor(offset), u.base
	for {
		switch low, high := c.fixed(u.addressSize), c.fixed(u.addressSize); {
		case low == 0 && high == 0:
			return
		case low == 1<<(8*u.addressSize)-1:
			u.data.spend(1)
			base = high
		default:
			u.data.addSpan(base+low, base+high)
		}
	}
}

func (u *unit) readRangeList(offset uint64) {
	d := u.data
	c, base := d.rnglists.cursor(offset), u.base
	for {
		var low, high uint64
		switch c.byte() {
		case rangeEnd:
			return
		case rangeBaseIndex:
			base = u.indexedAddress(c.unsigned())
		case rangeBase:
			base = c.fixed(u.addressSize)
		case rangeIndexIndex:
			low, high = u.indexedAddress(c.unsigned()), u.indexedAddress(c.unsigned())
		case rangeIndexLength:
			low = u.indexedAddress(c.unsigned())
			high = low + c.unsigned()
		case rangeOffsets:
			low, high = base+c.unsigned(), base+c.unsigned()
		case rangeStartEnd:
			low, high = c.fixed(u.addressSize), c.fixed(u.addressSize)
		case rangeStartLength:
			low = c.fixed(u.addressSize)
			high = low + c.unsigned()
		default:
			c.fail("a range of unknown kind")
		}
		d.addSpan(low, high)
	}
}
