package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/base/spell"
)

// A choice is a flag whose value is one of a few names.
type choice struct {
	value *string
	names []string
}

// addChoiceFlag adds a flag that takes, and completes to, one of names. Its
// default is what value holds.
func addChoiceFlag(cmd *cobra.Command, value *string, flag string, names []string, usage string) {
	cmd.Flags().Var(choice{value, names}, flag, usage)
	completeFlag(cmd, flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // the flag was not added first
	}
}

func (c choice) String() string { return *c.value }

// Type is what the help prints after the flag, unless its usage has a `WORD`.
func (c choice) Type() string { return strings.Join(c.names, "|") }

func (c choice) Set(text string) error {
	name := strings.ToLower(text)
	if !slices.Contains(c.names, name) {
		return errors.New(suggest(text, c.names))
	}
	*c.value = name
	return nil
}

// suggest offers the name nearest to a wrong one, or lists them if none is near.
func suggest(wrong string, names []string) string {
	if len(names) == 0 {
		return "the profile has none"
	}
	return spell.Suggest(wrong, names)
}
