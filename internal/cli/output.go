package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/ui/terminal"
)

// printText runs write on standard output. A pipe gets the text as it is; a
// terminal gets none of the control characters that a profile's names may hold.
func printText(cmd *cobra.Command, write func(io.Writer) error) error {
	stdout := cmd.OutOrStdout()
	if !terminal.Is(stdout) {
		return write(stdout)
	}
	filter := terminal.Filter(stdout)
	return errors.Join(write(filter), filter.Close())
}

// printJSON is the output of a command's --json.
func printJSON(cmd *cobra.Command, value any) error {
	return printText(cmd, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}
