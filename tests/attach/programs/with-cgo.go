// Keeps goroutines busy and asleep, in a program that is linked with glibc.
package main

// #include <unistd.h>
import "C"

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	end := make(chan os.Signal, 1)
	signal.Notify(end, syscall.SIGTERM)
	go func() {
		for sizes := map[int][]byte{}; ; time.Sleep(time.Millisecond) {
			sizes[len(sizes)%100] = make([]byte, 100000+int(C.getpid())%2)
		}
	}()
	fmt.Println("ready")
	<-end
	fmt.Println("intact")
}
