// Package cli is stint's command line. Each command is one file that turns
// flags into calls, and one line in [commands].
//
// A command reaches its streams through cmd.InOrStdin, cmd.OutOrStdout and
// cmd.ErrOrStderr, so that tests can drive the whole tool in process.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/profile/secret"
	"github.com/stint/stint/internal/ui/terminal"
)

// commands lists the commands in the order of the help.
func commands() []*cobra.Command {
	return []*cobra.Command{
		// measuring
		newRunCommand(),
		newProxyCommand(),
		newCCACommand(),

		// reading
		newPprofCommand(),
		newReportCommand(),
		newViewCommand(),
		newTopCommand(),
		newInfoCommand(),
		newExportCommand(),
		newEvalCommand(),
		newFormatsCommand(),

		// analysing
		newSummaryCommand(),
		newDiffCommand(),
		newCheckCommand(),
		newScaleCommand(),
		newClusterCommand(),

		// keeping
		newDBCommand(),
		newQueryCommand(),

		// the rest
		newConfigCommand(),
		newVersionCommand(),
		newInstallCommand(),
		newDoctorCommand(),

		// hidden, for libstint
		newAnswerCommand(),
		newBuildWrappersCommand(),
	}
}

const (
	exitFailure   = 1
	exitWrongCall = 2

	// Of stint check, whose 1 means a regression.
	exitInconclusive = 2
	exitNoVerdict    = 3
)

// givesVerdict annotates a command that ends every error with exitNoVerdict.
const givesVerdict = "gives verdict"

// An exitStatus ends stint with this status and no message, as when passing on
// a child's.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a wrong call, as opposed to a failure.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main executes this process's command line, and exits.
func Main() {
	args := os.Args[1:]
	if IsHelper() {
		args = os.Args
	}
	paceGarbage()
	os.Exit(Run(context.Background(), args, os.Stdin, os.Stdout, os.Stderr))
}

// Run executes a command line, without the program's name, and returns the exit
// status: 0 for success, 1 for a failure and 2 for a wrong call.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := NewRootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	refuseUnknownTopics(root)
	started := false
	noteStart(root, &started)

	cmd, err := root.ExecuteContextC(ctx)
	var status exitStatus
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE): // whoever reads our output has seen enough
		return 0
	case errors.As(err, &status):
		return int(status)
	case !started, errors.As(err, &usageError{}):
		notify(cmd, "%v\nSee '%s --help'.", strings.TrimSpace(withoutSecrets(err, args)), cmd.CommandPath())
		status = exitWrongCall
	default:
		notify(cmd, "%s", withoutSecrets(err, args))
		status = exitFailure
	}
	if _, ok := cmd.Annotations[givesVerdict]; ok {
		return exitNoVerdict
	}
	return int(status)
}

// withoutSecrets masks the arguments that an error quotes, such as a store's URL in the wrong place.
func withoutSecrets(err error, args []string) string {
	message := err.Error()
	for _, arg := range args {
		if _, value, found := strings.Cut(arg, "="); found && strings.HasPrefix(arg, "-") {
			arg = value
		}
		message = strings.ReplaceAll(message, arg, secret.Text(arg))
	}
	return message
}

// NewRootCommand returns the tree of all commands.
func NewRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "stint",
		Short: "Measure parallel programs, and read the profiles of any tool",
		Long: `stint tells you where a parallel program's time went. It measures programs
without a rebuild, and reads the profiles of TAU, Score-P, pprof and many others.`,
		Example: `  stint run -o run1 -- mpirun -np 4 ./app
  stint summary run1
  stint report run1
  stint export --to csv profile.cubex`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().Bool("version", false, "print stint's version") // cobra's own would take -v, which means other things below
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))
	root.AddCommand(commands()...)
	for _, command := range root.Commands() {
		for _, cmd := range append([]*cobra.Command{command}, command.Commands()...) {
			cmd.Flags().SortFlags, cmd.DisableFlagsInUseLine = false, true
		}
	}
	return root
}

// refuseUnknownTopics makes wrong calls of "stint help x" and "stint completion x",
// which cobra would answer with a page of help and success.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch {
		case cmd.Name() == "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case !cmd.Runnable():
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

func init() { cobra.EnableCommandSorting = false }

// noteStart makes every command set a flag when it starts. Cobra's errors have
// no type, but all that come before then are about the call.
func noteStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		noteStart(child, started)
	}
}

// notify writes a message to standard error. It may quote a profile.
func notify(cmd *cobra.Command, format string, args ...any) {
	stderr := terminal.Filter(cmd.ErrOrStderr())
	defer stderr.Close()
	fmt.Fprintf(stderr, "stint: "+format+"\n", args...)
}
