// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Usage: goroutines WORKLOAD WORKERS GOROUTINES
//
// Prints the nanoseconds that one step of the workload takes. fibers.c is the
// same program on tutex.
package main

import (
	"fmt"
	"iter"
	"log"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

const (
	contendedSteps = 30000000
	ringInCrowd    = 1000
)

var steps = 3000000

// A ring: one turn goes from goroutine to goroutine. The first lap is not timed.
type ring struct {
	laps         int
	began, ended time.Time
}

func (r *ring) noteLap(seat, lap int) {
	if seat == 0 && lap == 1 {
		r.began = time.Now()
	}
	if seat == 0 && lap == r.laps+1 {
		r.ended = time.Now()
	}
}

func runRing(size int, pass func(r *ring, seat, neighbour int)) time.Duration {
	r := ring{laps: steps / size}
	var all sync.WaitGroup
	for seat := range size {
		all.Go(func() { pass(&r, seat, (seat+1)%size) })
	}
	all.Wait()
	return r.ended.Sub(r.began)
}

func channelRing(size, capacity int) time.Duration {
	seats := make([]chan struct{}, size)
	for i := range seats {
		seats[i] = make(chan struct{}, capacity)
	}
	go func() { seats[0] <- struct{}{} }()
	return runRing(size, func(r *ring, seat, neighbour int) {
		for lap := range r.laps + 2 {
			<-seats[seat]
			r.noteLap(seat, lap)
			if neighbour != 0 || lap <= r.laps {
				seats[neighbour] <- struct{}{}
			}
		}
	})
}

func mutexRing(size int) time.Duration {
	seats := make([]sync.Mutex, size)
	for i := 1; i < size; i++ {
		seats[i].Lock()
	}
	return runRing(size, func(r *ring, seat, neighbour int) {
		for lap := range r.laps + 2 {
			seats[seat].Lock()
			r.noteLap(seat, lap)
			seats[neighbour].Unlock()
		}
	})
}

// A ring of a thousand, while all the others stay parked, each on a channel of its own.
func crowd(size int) time.Duration {
	arrived := make(chan struct{})
	for range size - ringInCrowd {
		go func() {
			arrived <- struct{}{}
			<-make(chan struct{})
		}()
		<-arrived
	}
	return channelRing(ringInCrowd, 0)
}

// All goroutines at once.
func runAll(size int, work func(laps int)) time.Duration {
	var arrived, all sync.WaitGroup
	start := make(chan struct{})
	arrived.Add(size)
	for range size {
		all.Go(func() {
			arrived.Done()
			<-start
			work(steps / size)
		})
	}
	arrived.Wait()

	began := time.Now()
	close(start)
	all.Wait()
	return time.Since(began)
}

func contend(size int) time.Duration {
	steps = contendedSteps
	var mutex sync.Mutex
	counter := 0
	elapsed := runAll(size, func(laps int) {
		for range laps {
			mutex.Lock()
			counter++
			mutex.Unlock()
		}
	})
	if counter != steps {
		log.Fatal("the mutex lost updates")
	}
	return elapsed
}

func yield(size int) time.Duration {
	return runAll(size, func(laps int) {
		for range laps {
			runtime.Gosched()
		}
	})
}

// Go's nearest thing to a bare switch: a coroutine, which bypasses the scheduler.
func bareSwitch(int) time.Duration {
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		for yield(struct{}{}) {
		}
	})
	defer stop()

	began := time.Now()
	for range steps / 2 {
		next()
	}
	return time.Since(began)
}

var workloads = map[string]func(size int) time.Duration{
	"switch":   bareSwitch,
	"yield":    yield,
	"channel":  func(size int) time.Duration { return channelRing(size, 0) },
	"buffered": func(size int) time.Duration { return channelRing(size, 1) },
	"mutex":    mutexRing,
	"crowd":    crowd,
	"contend":  contend,
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || steps%n != 0 {
		log.Fatalf("%q is not a number that divides %d", text, steps)
	}
	return n
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 || workloads[os.Args[1]] == nil {
		log.Fatal("usage: WORKLOAD WORKERS GOROUTINES")
	}
	runtime.GOMAXPROCS(number(os.Args[2]))
	elapsed := workloads[os.Args[1]](number(os.Args[3]))
	fmt.Printf("%.2f\n", float64(elapsed.Nanoseconds())/float64(steps))
}
