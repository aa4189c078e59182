package symbolize

import (
	"bufio"
	"bytes"
	"errors"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
)

const maxLine = 16 << 20

// eachLine calls read with each line that is not blank, without the spaces at its
// end, until it returns false. kind names the format in the error that follows.
func eachLine(file input.File, kind string, read func(line []byte) bool) error {
	scanner := bufio.NewScanner(file.Open())
	scanner.Buffer(make([]byte, 1<<20), maxLine)
	var offset, next int64
	scanner.Split(func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		advance, line, err = bufio.ScanLines(data, atEOF)
		offset, next = next, next+int64(advance)
		return advance, line, err
	})
	for number := 1; scanner.Scan(); number++ {
		if line := bytes.TrimRight(scanner.Bytes(), " \t"); len(line) > 0 && !read(line) && scanner.Err() == nil {
			return fault.At(fault.Malformed, offset, "line %d is no record of a %s: %q", number, kind, line[:min(len(line), 60)])
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fault.At(fault.Limit, next, "a line is longer than %d MB", maxLine>>20)
	}
	return scanner.Err()
}

// fields reads the numbers that begin a line. What is left is its name.
type fields struct {
	rest []byte
	bad  bool
}

func (f *fields) number(base uint64) (value uint64) {
	text, n := f.rest, 0
	if base == 16 && len(text) > 2 && text[0] == '0' && text[1] == 'x' {
		text = text[2:]
	}
	for ; n < len(text) && text[n] != ' '; n++ {
		digit := uint64(text[n] - '0')
		if digit > 9 {
			digit = uint64(text[n]|0x20-'a') + 10
		}
		f.bad = f.bad || digit >= base
		value = value*base + digit
	}
	f.bad = f.bad || n == 0 || n > 16
	for n < len(text) && text[n] == ' ' {
		n++
	}
	f.rest = text[n:]
	return value
}

// word takes a word and the space after it, if the line goes on with these.
func (f *fields) word(word string) (found bool) {
	f.rest, found = bytes.CutPrefix(f.rest, []byte(word))
	return found
}

// within returns the range of the sorted addresses that lie in a piece of code.
func within(addresses []uint64, start, size uint64) (low, high int) {
	low, _ = slices.BinarySearch(addresses, start)
	if low == len(addresses) || addresses[low]-start >= size {
		return low, low
	}
	high, _ = slices.BinarySearch(addresses[low:], max(start+size, start))
	return low, low + high
}

// claims gives each of some addresses to the first range that asks for it. It
// steps over the claimed ones, so overlapping ranges take near-linear time.
type claims []int32

func newClaims(count int) claims { return make(claims, count+1) }

// take calls claim for each index from low up to high that was free.
func (c claims) take(low, high int, claim func(i int)) {
	for i := c.free(low); i < high; i = c.free(i + 1) {
		c[i] = int32(i + 1)
		claim(i)
	}
}

func (c claims) free(from int) int {
	found := from
	for c[found] != 0 {
		found = int(c[found])
	}
	for from != found {
		from, c[from] = int(c[from]), int32(found)
	}
	return found
}
