// Start runs its arguments as stint would, after using some memory and threads.
package main

import (
	"log"
	"os"
	"runtime"
	"syscall"

	"github.com/stint/stint/internal/measure/inherit"
	_ "github.com/stint/stint/internal/measure/inherit/early"
)

var garbage []byte

func main() {
	for range 20 {
		started := make(chan bool)
		go func() {
			runtime.LockOSThread()
			started <- true
			select {}
		}()
		<-started
		garbage = make([]byte, 2<<20)
	}
	child, err := inherit.Command{Path: os.Args[1], Args: os.Args[1:], Env: os.Environ()}.Start(nil)
	if err != nil {
		log.Fatal(err)
	}
	state, _ := child.Wait()
	if end := state.Sys().(syscall.WaitStatus); end.Signaled() {
		inherit.Die(end.Signal())
	}
	os.Exit(state.ExitCode())
}
