package cubepl_test

import (
	"fmt"
	"log"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

func Example() {
	t, err := format.Open("../examples/profiles/ring")
	if err != nil {
		log.Fatal(err)
	}
	e := cubepl.New(t, cubepl.Options{})
	if err := e.Define(cubepl.Definition{Name: "per_call", Formula: "metric::time() / metric::visits(e)"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Inclusive(trial.ThreadID{}, "solve", "per_call"))
	fmt.Println(e.Eval("metric::mpi_time() / metric::time()"))
	// Output:
	// 0.9 true
	// 0.1875 <nil>
}
