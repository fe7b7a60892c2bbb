// Keeps 9 MiB that are allocated below any depth limit of Go's, and 1 MiB near the root. Each way
// to allocate has other frames of the runtime at its leaf, which Go drops after it has cut a stack.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var slices [][]byte
var texts []string

//go:noinline
func descend(depth int) {
	if depth > 0 {
		descend(depth - 1)
		return
	}
	slices = append(slices, make([]byte, 3<<20))
	slices = append(slices, append([]byte{0}, slices[1][1:]...))
	texts = append(texts, string(slices[1]))
}

func main() {
	runtime.MemProfileRate = 1
	slices = append(slices, make([]byte, 1<<20))
	descend(300)
	runtime.GC()
	runtime.GC()
	file, _ := os.Create("heap.pb.gz")
	pprof.WriteHeapProfile(file)
	file.Close()
}
