// Spends its time in a method that has no frame of its own.
package main

type counter struct{ sum int }

//go:noinline
func (c *counter) add(count int) {
	for i := 0; i < count; i++ {
		c.sum += i ^ c.sum>>3
	}
}

//go:noinline
func work(c *counter) {
	for i := 0; i < 3000; i++ {
		c.add(100000) /* @call */
	}
}

func main() {
	work(&counter{})
}
