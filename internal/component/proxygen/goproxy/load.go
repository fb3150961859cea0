package goproxy

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/packages"
)

// splitName splits "import/path.Interface". The path is "" for a bare name.
func splitName(name string) (path, base string, err error) {
	if generic, _, found := strings.Cut(name, "["); found {
		return "", "", fmt.Errorf("name %s without type arguments, for a generic proxy; or declare an alias for %s and name that", generic, name)
	}
	dot := strings.LastIndex(name, ".")
	path, base = name[:max(dot, 0)], name[dot+1:]
	if !token.IsIdentifier(base) || dot < 0 && strings.Contains(name, "/") || strings.HasPrefix(path, "-") || strings.Contains(path, "...") {
		return "", "", fmt.Errorf("%q does not have the form import/path.Interface, as io.Reader does", name)
	}
	return path, base, nil
}

// load returns the package of the output's folder and the one with this path,
// which may be the same. They are typed as far as their errors allow, since code
// that calls a proxy does not compile until that is written.
func load(ctx context.Context, output, path string) (target, source *packages.Package, err error) {
	folder := filepath.Dir(output)
	config := &packages.Config{
		Context: ctx,
		Dir:     nearestFolder(folder),
		Mode:    packages.NeedName | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax,
		ParseFile: func(fset *token.FileSet, name string, src []byte) (*ast.File, error) {
			if name == output { // an earlier proxy may no longer fit
				return parser.ParseFile(fset, name, src, parser.PackageClauseOnly)
			}
			return parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
		},
	}
	if target, err = loadOne(config, folder); err != nil {
		return nil, nil, err
	}
	if target.Name == "" {
		if target, err = newPackage(*config, output); err != nil {
			return nil, nil, err
		}
	}
	if build.IsLocalImport(path) {
		if path, err = filepath.Abs(path); err != nil {
			return nil, nil, err
		}
	}
	if slices.Contains([]string{"", folder, target.PkgPath}, path) {
		return target, target, syntaxError(target)
	}
	if source, err = loadOne(config, path); err != nil {
		return nil, nil, err
	}
	if source.Name == "" {
		return nil, nil, fmt.Errorf("cannot load the package %s: %w", path, firstError(source))
	}
	return target, source, syntaxError(source)
}

func loadOne(config *packages.Config, pattern string) (*packages.Package, error) {
	found, err := packages.Load(config, pattern)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %s", pattern, strings.TrimSpace(err.Error()))
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%s is not one package of a module; `go mod init` starts a module", pattern)
	}
	return found[0], nil
}

func nearestFolder(folder string) string {
	if _, err := os.Stat(folder); err != nil && folder != filepath.Dir(folder) {
		return nearestFolder(filepath.Dir(folder))
	}
	return folder
}

// newPackage describes the package that the output will begin, named after its folder.
func newPackage(config packages.Config, output string) (*packages.Package, error) {
	folder := filepath.Dir(output)
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return -1
	}, filepath.Base(folder))
	if !token.IsIdentifier(name) {
		name = "proxy"
	}
	config.Mode, config.Overlay = packages.NeedName, map[string][]byte{output: []byte("package " + name)}
	pkg, err := loadOne(&config, folder)
	if err != nil {
		return nil, err
	}
	if pkg.Name == "" {
		return nil, fmt.Errorf("cannot begin a package in %s: %w", folder, firstError(pkg))
	}
	pkg.Types = types.NewPackage(pkg.PkgPath, name)
	return pkg, nil
}

// syntaxError matters even where type errors do not, as the parser may have skipped methods.
func syntaxError(pkg *packages.Package) error {
	for _, e := range pkg.Errors {
		if e.Kind == packages.ParseError {
			return fmt.Errorf("%s: %s", relative(e.Pos), e.Msg)
		}
	}
	return nil
}

func firstError(pkg *packages.Package) error {
	if len(pkg.Errors) == 0 {
		return errors.New("it has no Go files")
	}
	return errors.New(pkg.Errors[0].Msg)
}

// relative shortens a path under the current folder.
func relative(path string) string {
	here, _ := os.Getwd()
	return strings.TrimPrefix(path, here+string(filepath.Separator))
}

// checkReplaceable keeps a slip in -o from costing someone's code.
func checkReplaceable(output string) error {
	file, _ := parser.ParseFile(token.NewFileSet(), output, nil, parser.ParseComments)
	if file != nil && len(file.Decls) > 0 && !ast.IsGenerated(file) {
		return fmt.Errorf("%s holds code that was not generated; remove it, or name another file with -o", relative(output))
	}
	return nil
}
