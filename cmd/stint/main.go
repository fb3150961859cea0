// Command stint measures parallel programs, reads the profiles of other tools,
// and explains where the time went.
package main

import (
	"github.com/stint/stint/internal/cli"
	_ "github.com/stint/stint/internal/measure/inherit/early" // see its comment
)

func main() { cli.Main() }
