package meter

// Most instructions are copied as they are, and have at most two immediates of one byte each.
// Stepping over those by a table makes rewriting, which every load does, several times faster.

// shortForm is the length of an instruction, provided that the two bytes after its opcode are
// below the bounds. The zero value matches nothing.
type shortForm struct{ length, firstBelow, secondBelow uint16 }

type shortForms [256]shortForm

func newShortForms(globals uint32) (forms shortForms) {
	const anyByte, oneByte = 0x100, 0x80
	set := func(first, last int, form shortForm) {
		for op := first; op <= last; op++ {
			forms[op] = form
		}
	}
	set(opFirstNumeric, opLastNumeric, shortForm{1, anyByte, anyByte})
	set(opLocalGet, opLocalTee, shortForm{2, oneByte, anyByte})
	set(opI64Const, opI64Const, shortForm{2, oneByte, anyByte})
	set(opGlobalGet, opGlobalSet, shortForm{2, uint16(min(globals, oneByte)), anyByte})
	set(opFirstAccess, opLastAccess, shortForm{3, widestAlignment + 1, oneByte})
	return forms
}

// measure returns the bytes and the number of the short instructions, at most limit, that code starts with.
func (forms *shortForms) measure(code []byte, limit int) (size, count int) {
	for ; count < limit && size+2 < len(code); count++ {
		form := forms[code[size]]
		if uint16(code[size+1]) >= form.firstBelow || uint16(code[size+2]) >= form.secondBelow {
			break
		}
		size += int(form.length)
	}
	return size, count
}
