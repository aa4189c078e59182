package debuginfo

// form is the encoding of an attribute. The numbers are those of DWARF 5,
// section 7.5.6, which debug/dwarf does not export.
type form uint16

const (
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formIndirect      form = 0x16
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formRefSup4       form = 0x1c
	formStrpSup       form = 0x1d
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formRefSup8       form = 0x24
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formGNUStrIndex   form = 0x1f02
	formGNURefAlt     form = 0x1f20
	formGNUStrpAlt    form = 0x1f21
)

// encoding is what the sizes of forms depend on.
type encoding struct {
	version                 uint16
	addressSize, offsetSize uint8
}

// variable is the size of a form whose values differ in length.
const variable = 0xff

func (e encoding) size(f form) uint8 {
	switch f {
	case formFlagPresent, formImplicitConst:
		return 0
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2
	case formStrx3, formAddrx3:
		return 3
	case formData4, formRef4, formRefSup4, formStrx4, formAddrx4:
		return 4
	case formData8, formRef8, formRefSig8, formRefSup8:
		return 8
	case formData16:
		return 16
	case formAddr:
		return e.addressSize
	case formRefAddr:
		if e.version == 2 {
			return e.addressSize
		}
		return e.offsetSize
	case formStrp, formSecOffset, formStrpSup, formLineStrp, formGNURefAlt, formGNUStrpAlt:
		return e.offsetSize
	}
	return variable
}

// value is an attribute as it is written. An absent one has form 0. The number
// of an inline string is its offset.
type value struct {
	form   form
	number uint64
}

func (v value) present() bool { return v.form != 0 }

func (c *cursor) value(f form, e encoding) value {
	for f == formIndirect {
		f = form(c.unsigned())
	}
	switch size := e.size(f); {
	case size <= 8:
		return value{f, c.fixed(size)}
	case size != variable:
		c.at += uint64(size)
		return value{form: f}
	}
	v := value{f, c.offset()}
	switch f {
	case formUdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex, formGNUStrIndex:
		v.number = c.unsigned()
	case formSdata:
		v.number = uint64(c.signed())
	case formString:
		c.text()
	case formExprloc, formBlock:
		c.skip(c.unsigned())
	case formBlock1:
		c.skip(c.fixed(1))
	case formBlock2:
		c.skip(c.fixed(2))
	case formBlock4:
		c.skip(c.fixed(4))
	default:
		c.fail("an attribute of unknown form")
	}
	return v
}

// text returns a string attribute that was read from the section in.
func (u *unit) text(v value, in *pages) string {
	switch v.form {
	case formString:
	case formStrp:
		in = &u.data.str
	case formLineStrp:
		in = &u.data.lineStr
	case formStrx, formStrx1, formStrx2, formStrx3, formStrx4:
		in, v.number = &u.data.str, u.data.strOffsets.element(u.strOffsetsBase, v.number, u.offsetSize)
	case formStrpSup, formGNUStrpAlt:
		if u.data.Supplement == nil {
			return ""
		}
		in = &u.data.Supplement.str
	default:
		return ""
	}
	c := in.cursor(v.number)
	text := c.text()
	u.data.spend(len(text) / 16)
	return string(text)
}

// address returns an attribute as an address, unless it is a constant.
func (u *unit) address(v value) (address uint64, ok bool) {
	switch v.form {
	case formAddr:
		return v.number, true
	case formAddrx, formAddrx1, formAddrx2, formAddrx3, formAddrx4, formGNUAddrIndex:
		return u.indexedAddress(v.number), true
	}
	return 0, false
}

func (u *unit) indexedAddress(index uint64) uint64 {
	return u.data.addr.element(u.addrBase, index, u.addressSize)
}

func (p *pages) element(base, index uint64, size uint8) uint64 {
	c := p.cursor(base + index*uint64(size))
	return c.fixed(size)
}

// place is where an entry is. Its unit is nil if that is out of reach.
type place struct {
	unit   *unit
	offset uint64
}

func (u *unit) reference(v value) place {
	switch v.form {
	case formRef1, formRef2, formRef4, formRef8, formRefUdata:
		return place{u, u.start + v.number}
	case formRefAddr:
		return u.data.placeOf(v.number)
	case formRefSup4, formRefSup8, formGNURefAlt:
		if u.data.Supplement != nil {
			return u.data.Supplement.placeOf(v.number)
		}
	}
	return place{}
}
