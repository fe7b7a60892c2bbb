// Records a stack as a walk along frame pointers gives it: `leaf` has no frame, so it hides `first`.
// An argument is the address to sample in its place.
package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"reflect"
	"runtime"
	"strconv"
)

var sum int
var callers [8]uintptr
var depth int

//go:noinline
func leaf() {
	sum++
}

//go:noinline
func framed() {
	leaf()
	sum++
}

//go:noinline
func first() {
	leaf()
	framed()
	depth = runtime.Callers(2, callers[:])
}

// This follows `first` in memory, and could be taken for its continuation.
//
//go:noinline
func second() {
	leaf()
	sum++
}

func main() {
	first()
	second()
	sampled := uint64(reflect.ValueOf(leaf).Pointer())
	if len(os.Args) > 1 {
		sampled, _ = strconv.ParseUint(os.Args[1], 0, 64)
	}
	words := []uint64{0, 3, 0, 10000, 0, 5, uint64(1 + depth), sampled}
	for _, caller := range callers[:depth] {
		words = append(words, uint64(caller))
	}
	var profile bytes.Buffer
	binary.Write(&profile, binary.LittleEndian, append(words, 0, 1, 0))
	maps, _ := os.ReadFile("/proc/self/maps")
	os.WriteFile("cpu.prof", append(profile.Bytes(), maps...), 0o644)
}
