// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Four goroutines take turns at a sync.Mutex. See docs/takeover.md.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
	"time"
)

func main() {
	rounds := flag.Int("rounds", 100, "how often each goroutine takes the mutex")
	hold := flag.Duration("hold", time.Millisecond, "for how long")
	flag.Parse()

	var mutex sync.Mutex
	var group sync.WaitGroup
	total := 0
	for range 4 {
		group.Go(func() {
			// With a thread to itself, a goroutine that blocks puts that thread to sleep.
			runtime.LockOSThread()
			for range *rounds {
				mutex.Lock()
				total++
				time.Sleep(*hold)
				mutex.Unlock()
			}
		})
	}
	group.Wait()
	fmt.Println(total)
}
