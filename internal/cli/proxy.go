package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/base/atomicfile"
	"github.com/stint/stint/internal/component/proxygen"
	"github.com/stint/stint/internal/component/proxygen/cxxproxy"
	"github.com/stint/stint/internal/component/proxygen/goproxy"
	"github.com/stint/stint/internal/measure/selection"
)

type proxyFlags struct {
	cxxproxy.Request
	selectFile        string
	includes, defines []string
	verbose           bool
}

func newProxyCommand() *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy -c INTERFACE [-h HEADER] [flags] [-- CLANG_FLAGS...]",
		Short: "Write a proxy that times every call across an interface",
		Long: `Write a proxy that times every call across an interface, and passes it on.
Neither the caller nor the implementation changes.

For a Go interface, it writes the type NAME and NewNAME(next) into the package of
the output's folder. With -h it reads an abstract C++ class, through clang, and
writes a CCA component if the class is a port, or else a plain wrapper.

The short flags are those of TAU's tau_pg, so -h is the header and -? is help.`,
		Example: `  stint proxy -c io.ReadWriter -n TimedConn -o timedconn.go
  stint proxy -c Store -m
  stint proxy -c geo::Shape -h shape.h -I include -o shape_proxy.h`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.Interface, "class", "c", "", "the `INTERFACE`: import/path.Name in Go, or just Name in the output's package; name::space::Class in C++")
	flags.StringVarP(&f.Name, "name", "n", "", "the proxy's `NAME` (default: the interface's and Proxy)")
	flags.StringVarP(&f.Output, "output", "o", "", "the `FILE` to write (default: in Go the name in lower case, in C++ proxy.cc)")
	flags.StringVarP(&f.selectFile, "select", "f", "", "time only what this selective instrumentation `FILE` chooses")
	flags.BoolVarP(&f.MasterMind, "mastermind", "m", false, "also record each call's cost by its numeric arguments, for stint report --view costs")
	flags.StringVarP(&f.Port, "port", "p", "", "as a component, provide `PORT`Provide and use PORTUse (default: the interface's name and Port)")
	flags.StringVarP(&f.Header, "header", "h", "", "C++: the `HEADER` that declares the class")
	flags.StringArrayVarP(&f.includes, "include", "I", nil, "C++: look for headers in `DIR`; repeatable")
	flags.StringArrayVarP(&f.defines, "define", "D", nil, "C++: define a `MACRO`, or MACRO=VALUE; repeatable")
	flags.StringVarP(&f.TypeName, "type", "t", "", "C++: the port's `TYPE` (default: the class's name, with dots)")
	flags.StringP("pdb", "d", "", "ignored: no program database `FILE` is needed")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list the methods, and what is measured of each")
	flags.BoolP("help", "?", false, "help for proxy")
	return cmd
}

func (f *proxyFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.check(cmd, args); err != nil {
		return err
	}
	if f.selectFile != "" {
		rules, err := selection.Read(f.selectFile)
		if err != nil {
			return err
		}
		f.Select = *rules
	}
	proxy, err := f.generate(cmd, args)
	if err != nil {
		return err
	}
	for _, warning := range proxy.Warnings {
		notify(cmd, "warning: %s", warning)
	}
	if err := writeProxy(proxy); err != nil {
		return fmt.Errorf("cannot write %s: %w", proxy.Path, err)
	}
	if f.verbose {
		notify(cmd, "wrote %s to %s%s", proxy.Name, proxy.Path, listMethods(proxy.Methods))
	}
	return nil
}

func (f *proxyFlags) check(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) > 0 && cmd.ArgsLenAtDash() != 0:
		return usageErrorf("unexpected argument %q; name the interface with -c, and put flags for clang after --", args[0])
	case f.Interface == "":
		return usageErrorf("name the interface with -c")
	case f.Header == "" && (strings.Contains(f.Interface, "::") || len(slices.Concat(args, f.includes, f.defines)) > 0):
		return usageErrorf("for a C++ class, name its header with -h")
	}
	return nil
}

func (f *proxyFlags) generate(cmd *cobra.Command, clangFlags []string) (*proxygen.Proxy, error) {
	if f.Header == "" {
		return goproxy.Generate(cmd.Context(), f.Request.Request)
	}
	for _, dir := range f.includes {
		f.ClangFlags = append(f.ClangFlags, "-I", dir)
	}
	for _, macro := range f.defines {
		f.ClangFlags = append(f.ClangFlags, "-D", macro)
	}
	f.ClangFlags = append(f.ClangFlags, clangFlags...)
	return cxxproxy.Generate(cmd.Context(), f.Request)
}

func writeProxy(proxy *proxygen.Proxy) error {
	if err := os.MkdirAll(filepath.Dir(proxy.Path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(proxy.Path, func(w io.Writer) error {
		_, err := w.Write(proxy.Source)
		return err
	})
}

func listMethods(methods []*proxygen.Method) string {
	var list strings.Builder
	for _, m := range methods {
		switch {
		case !m.Timed:
			fmt.Fprintf(&list, "\n  untimed  %s", m.Listed)
		case len(m.Arguments) > 0:
			fmt.Fprintf(&list, "\n  timed    %s, with costs by %s", m.Listed, strings.Join(m.Arguments, ", "))
		default:
			fmt.Fprintf(&list, "\n  timed    %s", m.Listed)
		}
	}
	return list.String()
}
