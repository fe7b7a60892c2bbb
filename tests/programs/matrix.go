// The Go counterpart of matrix.c. It records leaves only.
package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"runtime"
)

var words = []uint64{0, 3, 0, 10000, 0}

//go:noinline
func sample(count uint64) {
	var caller [1]uintptr
	runtime.Callers(2, caller[:])
	words = append(words, count, 1, uint64(caller[0]-1))
}

func inner() {
	sample(8)
}

type worker struct{}

//go:noinline
func (*worker) work() {
	inner()
	sample(2)
}

func main() {
	new(worker).work()
	var profile bytes.Buffer
	binary.Write(&profile, binary.LittleEndian, append(words, 0, 1, 0))
	maps, _ := os.ReadFile("/proc/self/maps")
	os.WriteFile("cpu.prof", append(profile.Bytes(), maps...), 0o644)
}
