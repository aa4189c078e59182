package debuginfo

import "debug/dwarf"

// slot names an attribute that symbolizing needs.
type slot uint8

const (
	unused slot = iota
	slotName
	slotLinkageName
	slotOrigin
	slotSpecification
	slotLowPC
	slotHighPC
	slotRanges
	slotCallFile
	slotCallLine
	slotLines
	slotDirectory
	slotAddrBase
	slotStrOffsetsBase
	slotRnglistsBase
	slotCount
)

const (
	attrMIPSLinkageName dwarf.Attr = 0x2007
	attrGNUAddrBase     dwarf.Attr = 0x2133
)

func slotOf(attr dwarf.Attr) slot {
	switch attr {
	case dwarf.AttrName:
		return slotName
	case dwarf.AttrLinkageName, attrMIPSLinkageName:
		return slotLinkageName
	case dwarf.AttrAbstractOrigin:
		return slotOrigin
	case dwarf.AttrSpecification:
		return slotSpecification
	case dwarf.AttrLowpc:
		return slotLowPC
	case dwarf.AttrHighpc:
		return slotHighPC
	case dwarf.AttrRanges:
		return slotRanges
	case dwarf.AttrCallFile:
		return slotCallFile
	case dwarf.AttrCallLine:
		return slotCallLine
	case dwarf.AttrStmtList:
		return slotLines
	case dwarf.AttrCompDir:
		return slotDirectory
	case dwarf.AttrAddrBase, attrGNUAddrBase:
		return slotAddrBase
	case dwarf.AttrStrOffsetsBase:
		return slotStrOffsetsBase
	case dwarf.AttrRnglistsBase:
		return slotRnglistsBase
	}
	return unused
}

// entry holds the attributes of one debugging information entry.
type entry [slotCount]value

// step skips some bytes and then reads one attribute.
type step struct {
	skip     uint32
	form     form
	slot     slot
	constant uint64
}

// plan gets through the attributes of an entry. Those of a fixed size that it
// does not want cost nothing: they are part of a skip.
type plan struct {
	steps []step
	tail  uint32
}

func (p *plan) add(s step, size uint8, wanted bool) {
	if wanted || size == variable {
		s.skip = p.tail
		p.steps, p.tail = append(p.steps, s), 0
	} else {
		p.tail += uint32(size)
	}
}

func (p *plan) run(c *cursor, e encoding, into *entry) {
	for i := range p.steps {
		s := &p.steps[i]
		c.at += uint64(s.skip)
		if s.form == formImplicitConst {
			into[s.slot] = value{formUdata, s.constant}
		} else {
			into[s.slot] = c.value(s.form, e)
		}
	}
	c.at += uint64(p.tail)
}

// abbrev describes the entries that have one code.
type abbrev struct {
	tag                  dwarf.Tag
	hasChildren, hasCode bool
	read, skip           plan
}

// abbrevs is a table that is decoded only as far as it is asked, since most
// units are asked for nothing but their first entry.
type abbrevs struct {
	encoding
	rest   cursor
	dense  []*abbrev // by code, while codes count up from 1
	sparse map[uint64]*abbrev
}

const maxAttributes = 1024

func (u *unit) abbrev(code uint64) *abbrev {
	t := u.abbrevs
	for {
		if code-1 < uint64(len(t.dense)) {
			return t.dense[code-1]
		}
		if a := t.sparse[code]; a != nil {
			return a
		}
		switch next := t.rest.unsigned(); {
		case next == 0:
			t.rest.fail("no abbreviation for an entry")
		case next == uint64(len(t.dense))+1:
			t.dense = append(t.dense, t.decode(u.data))
		default:
			if t.sparse == nil {
				t.sparse = map[uint64]*abbrev{}
			}
			t.sparse[next] = t.decode(u.data)
		}
	}
}

func (t *abbrevs) decode(d *Data) *abbrev {
	c := &t.rest
	a := &abbrev{tag: dwarf.Tag(c.unsigned()), hasChildren: c.byte() != 0}
	for range maxAttributes {
		d.spend(8)
		attr, s := dwarf.Attr(c.unsigned()), step{form: form(c.unsigned())}
		if attr == 0 && s.form == 0 {
			return a
		}
		if s.form == formImplicitConst {
			s.constant = uint64(c.signed())
		}
		s.slot = slotOf(attr)
		a.hasCode = a.hasCode || s.slot == slotHighPC || s.slot == slotRanges
		a.read.add(s, t.size(s.form), s.slot != unused)
		a.skip.add(s, t.size(s.form), false)
	}
	c.fail("an endless abbreviation")
	return nil
}
