// Writes, reads and removes a file on several threads.
package main

import (
	"fmt"
	"os"
	"runtime"
	"sync"
)

func main() {
	var group sync.WaitGroup
	for i := 0; i < 4; i++ {
		group.Add(1)
		go func(name string) {
			defer group.Done()
			runtime.LockOSThread()
			os.WriteFile(name, []byte(name), 0o600)
			os.ReadFile(name)
			os.Remove(name)
		}(fmt.Sprint("file-", i))
	}
	group.Wait()
	os.Open("/no/such/constant")
}
