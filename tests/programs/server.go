// Serves made-up requests for half a second, and writes cpu.pb.gz and heap.pb.gz.
// It has labels, inlined functions and recursion.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sort"
	"time"
)

var kept [][]int

func mix(value int) int { return value*31 ^ value>>7 }

func hash(values []int) int {
	sum := 0
	for _, value := range values {
		sum = mix(sum + value)
	}
	return sum
}

func walk(values []int) int {
	if len(values) < 64 {
		return hash(values)
	}
	return walk(values[:len(values)/2]) + walk(values[len(values)/2:])
}

//go:noinline
func decode(size int) []int {
	var values []int
	for i := 0; i < size; i++ {
		values = append(values, mix(i*7919)%1000)
	}
	return values
}

//go:noinline
func encode(values []int) {
	sort.Ints(values)
	kept = append(kept[len(kept)/64:], values[:walk(values)&1+1])
}

//go:noinline
func handle(route string, size int) {
	values := decode(size)
	for i := 0; i < 10; i++ {
		values[0] += walk(values)
	}
	if route == "write" {
		encode(values)
	}
}

func main() {
	runtime.MemProfileRate = 4096
	cpu, _ := os.Create("cpu.pb.gz")
	pprof.StartCPUProfile(cpu)
	for i, start := 0, time.Now(); time.Since(start) < 600*time.Millisecond; i++ {
		route := []string{"read", "write"}[i%2]
		labels := pprof.Labels("tenant", []string{"alpha", "beta", "gamma"}[i%3], "route", route)
		pprof.Do(context.Background(), labels, func(context.Context) { handle(route, 100<<(i%7)) })
	}
	pprof.StopCPUProfile()
	runtime.GC()
	heap, _ := os.Create("heap.pb.gz")
	pprof.WriteHeapProfile(heap)
}
