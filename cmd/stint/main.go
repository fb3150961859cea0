// Command stint measures parallel programs, reads the profiles of other tools,
// and explains where the time went.
package main

import (
	"context"
	"os"

	"github.com/stint/stint/internal/cli"
	_ "github.com/stint/stint/internal/measure/inherit/early" // see its comment
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
