package message

// DefaultCount is the length of a page that does not state one.
const DefaultCount = 100

// Window returns the rows of a page in a list of some length. A count of 0 is
// the default, and a negative one is all rows.
func Window(first, count, length int) (from, to int) {
	from = min(max(first, 0), length)
	switch {
	case count < 0:
		return from, length
	case count == 0:
		count = DefaultCount
	}
	return from, from + min(count, length-from)
}
