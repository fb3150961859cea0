package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// deriveFlags add CubePL metrics to each profile that a command opens.
type deriveFlags struct {
	definitions []cubepl.Definition // in the order of the command line
	files       []string
	remap       string
	allowEnv    bool
}

// ownSpec is what a bare --remap stands for.
const ownSpec = "own"

func (f *deriveFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("derive", "add a metric, `NAME=EXPR` in CubePL, that is evaluated anew for every sum; repeatable", f.define(cubepl.Postderived))
	flags.Func("derive-exclusive", "add a metric `NAME=EXPR` by its exclusive values, which are then added up", f.define(cubepl.PrederivedExclusive))
	flags.Func("derive-inclusive", "add a metric `NAME=EXPR` by its inclusive values", f.define(cubepl.PrederivedInclusive))
	flags.Func("derive-init", "run this CubePL `PROGRAM` first, to fill global variables", func(program string) error {
		f.definitions = append(f.definitions, cubepl.Definition{Init: program})
		return nil
	})
	flags.StringArrayVar(&f.files, "derive-file", nil, "add the metrics that this `FILE` defines")
	flags.StringVar(&f.remap, "remap", "", "build Scalasca's tree of metrics, by the profile's own remapping.spec or this `SPEC`")
	flags.Lookup("remap").NoOptDefVal = ownSpec
	flags.BoolVar(&f.allowEnv, "allow-env", false, "let formulas from files read environment variables")
}

func (f *deriveFlags) define(kind cubepl.Kind) func(string) error {
	return func(text string) error {
		name, formula, _ := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); name == "" || strings.TrimSpace(formula) == "" || strings.Contains(name, "${") {
			return errors.New("write NAME=EXPR, as in 'ms=1000*metric::time()'")
		}
		f.definitions = append(f.definitions, cubepl.Definition{Name: name, Kind: kind, Formula: formula})
		return nil
	}
}

func (f *deriveFlags) given() bool { return len(f.definitions)+len(f.files) > 0 || f.remap != "" }

// takeSpec removes the specification from the paths, where "--remap SPEC" has left it.
func (f *deriveFlags) takeSpec(paths []string) []string {
	at := slices.IndexFunc(paths, func(path string) bool { return filepath.Ext(path) == ".spec" })
	if f.remap != ownSpec || at < 0 || len(paths) == 1 {
		return paths
	}
	f.remap = paths[at]
	return slices.Concat(paths[:at], paths[at+1:])
}

// takeSpecAndDash is takeSpec for a command with two sides. It also returns how many paths precede the --, or -1.
func (f *deriveFlags) takeSpecAndDash(cmd *cobra.Command, paths []string) (rest []string, dash int) {
	rest, dash = f.takeSpec(paths), cmd.ArgsLenAtDash()
	if len(rest) < len(paths) && slices.Index(paths, f.remap) < dash {
		dash--
	}
	return rest, dash
}

func (f *deriveFlags) evaluator(t *trial.Trial) *cubepl.Evaluator {
	return cubepl.New(t, cubepl.Options{AllowEnv: f.allowEnv})
}

// apply remaps first, so that the user's formulas can build on the result.
func (f *deriveFlags) apply(t *trial.Trial) (*cubepl.Evaluator, error) {
	evaluator := f.evaluator(t)
	if err := f.applyRemap(evaluator, t.Name); err != nil {
		return nil, err
	}
	var definitions []cubepl.Definition
	for _, path := range f.files {
		text, err := readFormulas(path)
		if err != nil {
			return nil, err
		}
		inFile, err := cubepl.ParseDefinitions(path, text)
		if err != nil {
			return nil, usageError{err}
		}
		definitions = append(definitions, inFile...)
	}
	if err := evaluator.Define(append(definitions, f.definitions...)...); err != nil {
		return nil, usageError{err}
	}
	return evaluator, nil
}

func (f *deriveFlags) applyRemap(evaluator *cubepl.Evaluator, profile string) error {
	switch f.remap {
	case "":
		return nil
	case ownSpec:
		if err := evaluator.Remap(""); err != nil {
			return fmt.Errorf("%s: %w\nAnother specification can be named with --remap=SPEC", profile, err)
		}
		return nil
	}
	spec, err := readFormulas(f.remap)
	if err != nil {
		return err
	}
	if err := evaluator.Remap(spec); err != nil {
		return fmt.Errorf("%s: %w", f.remap, err)
	}
	return nil
}

func readFormulas(path string) (string, error) {
	file, err := formats.NewFile(path).OpenText()
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(formats.Limit(file, cubepl.MaxSource))
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", path, err)
	case len(text) == 0:
		return "", fmt.Errorf("%s: the file is empty", path)
	}
	return string(text), nil
}

// addBuiltin adds the built-in metric of this name to the trial, if there is one.
func (f *deriveFlags) addBuiltin(t *trial.Trial, name string) error {
	if !slices.Contains(builtinNames(), name) {
		return nil
	}
	_, err := f.evaluator(t).Builtin(name)
	return err
}

func builtinNames() (names []string) {
	for _, builtin := range cubepl.Builtins() {
		names = append(names, builtin.Name)
	}
	return names
}

// noteUnshown tells how to see a metric that was defined but not asked for.
func (f *dataFlags) noteUnshown(cmd *cobra.Command) {
	at := slices.IndexFunc(f.derive.definitions, func(d cubepl.Definition) bool { return d.Name != "" })
	if at >= 0 && len(f.metrics) == 0 {
		notify(cmd, "add --metric %s to see the derived metric", f.derive.definitions[at].Name)
	}
}
