// Command program does what makes a function resume in its middle, and prints the results.
package main

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
)

type node struct {
	next  *node
	value int
}

// deep outgrows its stack inside two loops.
func deep(n int) (sum int) {
	for i := range 2 {
		for j := range 3 {
			if n > 0 && i == 1 && j == 1 {
				sum += deep(n - 1)
			}
			sum += i*j + n
		}
	}
	return sum
}

// tangled has a loop with two entries, and switches goroutines in it.
func tangled(n int) (trace []int) {
	if n%2 == 0 {
		goto even
	}
odd:
	runtime.Gosched()
	if trace = append(trace, n); n == 1 {
		return trace
	}
	n = 3*n + 1
even:
	runtime.Gosched()
	if n /= 2; n%2 == 0 {
		goto even
	}
	goto odd
}

// recovered fails at one of several nil and bounds checks, with a collection under way.
func recovered(list *node, index int) (result string) {
	kept := &node{value: index}
	for i := range 2 {
		defer func() {
			runtime.GC()
			_, failed := recover().(runtime.Error)
			result += fmt.Sprint(i, failed, kept.value, ";")
		}()
	}
	return fmt.Sprint(list.value, []int{1}[index], list.next.value, list.next.next.value)
}

// outOfBounds has no nil check.
//
//go:noinline
func outOfBounds(cells []int, index int) int { return cells[index] }

func main() {
	func() {
		defer func() { fmt.Println(recover() != nil, deep(500)) }()
		fmt.Println(outOfBounds(nil, 1))
	}()
	fmt.Println(deep(2000))
	traces := make(chan []int)
	for n := 6; n < 10; n++ {
		go func() { traces <- tangled(n) }()
	}
	all := [][]int{<-traces, <-traces, <-traces, <-traces}
	slices.SortFunc(all, slices.Compare)
	fmt.Println(all)
	for _, list := range []*node{nil, {}, {next: &node{}}, {next: &node{next: &node{}}}} {
		fmt.Println(recovered(list, 0), recovered(list, 1))
	}
	random := rand.New(rand.NewPCG(1, 2))
	next, stop := iter.Pull(slices.Values(random.Perm(300)))
	defer stop()
	var blocks [][]byte
	sum := 0
	for n, ok := next(); ok; n, ok = next() {
		blocks = append(blocks, make([]byte, n<<12+1))
		blocks[len(blocks)-1][n<<12] = byte(n)
	}
	for i, block := range blocks {
		sum += i * int(block[len(block)-1])
	}
	fmt.Println(sum, regexp.MustCompile(`(\d+) (\d)\]`).FindAllString(fmt.Sprint(all), -1))
}
