package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/internal/measure/toolchain/calltable"
)

// libstint/interpose/shim/load.c relies on these names, and on those of the wrappers' folder and file.
const (
	shimDir     = "preload"
	shimLibrary = "libstint-shim.so"

	// BuildWrappersCommand is the name under which the shim starts stint, with the arguments of [Core.BuildWrappers].
	BuildWrappersCommand = "stint-build-wrappers"
)

// BuildWrappers builds a source's wrappers for a library that a program has loaded, and that [Prepare] could not see.
func (c Core) BuildWrappers(ctx context.Context, source, path string) error {
	i := slices.IndexFunc(families, func(f *family) bool { return f.Name == source })
	if i < 0 {
		return fmt.Errorf("libstint has no source %q with wrappers", source)
	}
	return c.buildWrappers(ctx, library{families[i], path}, io.Discard)
}

func (c Core) buildShim(ctx context.Context, progress io.Writer) error {
	return artifact{
		dir:   c.path(shimDir),
		what:  "the shim for MPI and OpenSHMEM",
		build: func(dir string) error { return c.compileShim(ctx, dir) },
	}.ensure(ctx, progress)
}

func (c Core) compileShim(ctx context.Context, dir string) error {
	type listed struct {
		*family
		Entries []calltable.Entry
	}
	data := struct {
		Families []listed
		Prefixes []string
	}{Prefixes: slices.Clone(compatPrefixes)}
	for _, f := range families {
		entries, err := f.entries()
		if err != nil {
			return err
		}
		data.Families = append(data.Families, listed{f, entries})
		data.Prefixes = append(data.Prefixes, calltable.Prefixes(entries)...)
	}
	if err := errors.Join(generate(dir, "interpose/shim/entries.S.tmpl", data), generate(dir, "interpose/shim/families.h.tmpl", data)); err != nil {
		return err
	}
	files := append(c.cFiles("interpose/shim"), c.path("interpose", "objects.c"), "entries.S", c.path(coreLibrary))
	return userCompiler().link(ctx, dir, shimLibrary, slices.Concat(c.includeFlags(), []string{"-I."}, files, []string{"-ldl"})...)
}

// buildWrappers files them under the identity of the library itself, so that no process can load another's.
func (c Core) buildWrappers(ctx context.Context, lib library, progress io.Writer) error {
	identity, err := fileIdentity(lib.path)
	if err != nil {
		return err
	}
	return artifact{
		dir:   c.path(lib.Name + "-" + identity),
		what:  "the wrappers for " + lib.path,
		build: func(dir string) error { return c.compileWrappers(ctx, lib, dir) },
	}.ensure(ctx, progress)
}

// A wrapperBuild says how to compile the wrappers for one library.
type wrapperBuild struct {
	cc      compiler
	flags   []string
	entries []calltable.Entry // that get a wrapper
}

func (c Core) compileWrappers(ctx context.Context, lib library, dir string) error {
	all, err := lib.entries()
	if err != nil {
		return err
	}
	b := wrapperBuild{userCompiler(), append(c.includeFlags(), "-fexceptions", "-fno-plt"), all}
	if lib.adapt != nil {
		if err := lib.adapt(ctx, &b, lib.path, filepath.Dir(dir)); err != nil {
			return err
		}
	}
	folder := lib.folder() + "/wrappers"
	helpers := slices.Concat(c.cFiles(folder), c.cFiles("interpose/wrappers"))
	var includes []string
	for _, file := range helpers {
		includes = append(includes, filepath.ToSlash(strings.TrimPrefix(file, c.path()+string(filepath.Separator))))
	}
	if err := generate(dir, folder+"/wrappers.c.tmpl", map[string]any{"Entries": b.entries, "Total": len(all), "Helpers": includes}); err != nil {
		return err
	}
	// Most generated functions only pass values on, so -O2 would double the time to build them and gain nothing.
	objects, units := []string{"wrappers.o"}, [][]string{{"-O1"}}
	if slices.ContainsFunc(all, calltable.Entry.IsHot) { // compiled again, the file has the hot ones and includes the helpers
		objects, units, helpers = append(objects, "hot.o"), append(units, []string{"-DHOT"}), nil
	}
	errs := make([]error, len(units))
	parallel.Do(len(units), func(i int) {
		errs[i] = b.cc.run(ctx, dir, slices.Concat(objectFlags, units[i], extraFlags(), b.flags, []string{"-c", "wrappers.c", "-o", objects[i]})...)
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return b.cc.link(ctx, dir, "libstint-"+lib.Name+".so", slices.Concat(b.flags, objects, helpers, []string{c.path(coreLibrary)})...)
}

// generate fills a template into dir.
func generate(dir, template string, data any) error {
	text, err := fs.ReadFile(sourceTree, template)
	if err != nil {
		return err
	}
	source, err := calltable.Fill(string(text), data)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, strings.TrimSuffix(filepath.Base(template), ".tmpl")), source, 0o666); err != nil {
		return unwritable(err)
	}
	return nil
}
