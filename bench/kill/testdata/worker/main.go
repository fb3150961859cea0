// Worker is worker.c in Go.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/stint/stint"
)

func main() {
	time.AfterFunc(time.Minute, func() { os.Exit(1) })
	ack, err := os.Create("ack.0")
	work := stint.NewTimer("work")
	for count := uint64(1); err == nil; count++ {
		caller := stint.NewTimer(fmt.Sprint("caller ", count/8%2000)).Started()
		work.Start()
		work.Stop()
		_, err = ack.WriteAt(binary.NativeEndian.AppendUint64(nil, count), 0)
		caller.Stop()
		if count%16 == 0 {
			time.Sleep(50 * time.Microsecond)
		}
	}
	log.Fatal(err)
}
