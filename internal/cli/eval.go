package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/trial"
)

func newEvalCommand() *cobra.Command {
	var data dataFlags
	cmd := &cobra.Command{
		Use:   "eval [flags] EXPRESSION [PATH...]",
		Short: "Evaluate a CubePL expression and print the number",
		Long: `Evaluate a CubePL expression and print the number. Given a profile, a metric
in the expression is its total over all call paths and threads.

Built-in metrics, which --metric and every formula can name:
` + listBuiltins(),
		Example: `  stint eval '2 ^ 10 - sqrt(16)'
  stint eval 'metric::mpi_time() / metric::time()' run1
  stint eval --remap 'metric::omp_ibarrier()' profile.cubex`,
		DisableFlagParsing: true, // an expression may start with a minus
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmd.Flags().Parse(hideMinus(args)); err != nil {
				return usageError{err}
			}
			switch args = cmd.Flags().Args(); {
			case cmd.Flags().Changed("help"):
				return cmd.Help()
			case len(args) == 0:
				return usageErrorf("give an expression, in quotes")
			}
			return evaluate(cmd, &data, args[0], args[1:])
		},
	}
	data.addInputFlags(cmd)
	return cmd
}

var flagLike = regexp.MustCompile(`^(-h|-|--|--[a-z-]+(?s:=.*)?)$`)

// hideMinus puts a space before an argument that starts with a minus but is no flag.
func hideMinus(args []string) (hidden []string) {
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") && !flagLike.MatchString(arg) {
			arg = " " + arg
		}
		hidden = append(hidden, arg)
	}
	return hidden
}

func listBuiltins() string {
	var lines []string
	for _, builtin := range cubepl.Builtins() {
		lines = append(lines, fmt.Sprintf("  %-22s %s", builtin.Name, builtin.Description))
	}
	return strings.Join(lines, "\n")
}

func evaluate(cmd *cobra.Command, data *dataFlags, expression string, paths []string) (err error) {
	if len(paths) > 0 {
		_, err = data.open(cmd, paths)
	} else {
		err = data.prepare(cmd, trial.New())
	}
	if err != nil {
		return err
	}
	value, err := data.evaluator.Eval(expression)
	switch {
	case errors.As(err, &cubepl.SyntaxError{}):
		return usageError{err}
	case err != nil:
		return err
	case math.IsNaN(value):
		return errors.New("the result is not a number, or needs a value that the profile lacks")
	}
	digits := 15 // which hide the rounding of binary fractions, as in 0.1 + 0.2
	if math.Abs(value) >= 1e15 {
		digits = -1
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), strconv.FormatFloat(cmp.Or(value, 0), 'g', digits, 64)) // never -0
	return err
}
