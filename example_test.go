package stint_test

import (
	"fmt"

	"github.com/stint/stint"
)

func ExampleQuery() {
	solve := stint.NewTimer("solve", stint.WithType("(int)"))
	for range 3 {
		solve.Start()
		stint.Start("dot").Stop()
		solve.Stop()
	}
	data := stint.Query("solve (int)")[0]
	fmt.Println(data.Calls, "calls, which made", data.ChildCalls)
	// Output: 3 calls, which made 3
}

func ExampleLane() {
	request := stint.NewTimer("request")
	queue := make(chan *stint.Lane, 1)

	lane := stint.NewLane()
	lane.Start(request)
	queue <- lane

	lane = <-queue // on any goroutine
	lane.Stop(request)
	lane.Close()
	fmt.Println(stint.Query("request")[0].Calls)
	// Output: 1
}
