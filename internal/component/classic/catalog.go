package classic

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/spell"
	"github.com/stint/stint/internal/formats"
)

// A class is a component as a .cca file lists it.
type class struct {
	name, library, factory string
	listedAt               string // file:line
}

// readCatalog reads a .cca file: "library factory class" a line, or a library
// on a line of its own above lines of "factory class". A library's path starts
// from "!location=", and that from the file's folder.
func readCatalog(file *formats.File) ([]class, error) {
	var classes []class
	err := file.ReadLines(func(lines *formats.Lines) error {
		folder, library := filepath.Dir(file.Path), ""
		location := folder
		for lines.Next() {
			text := strings.TrimSpace(lines.Text())
			if strings.Contains(text, "\x00") {
				return lines.Errorf("the line holds a zero byte; save the file as UTF-8 text")
			}
			if setting, ok := strings.CutPrefix(text, "!"); ok {
				if key, value, _ := strings.Cut(setting, "="); strings.EqualFold(strings.TrimSpace(key), "location") {
					location = resolve(folder, strings.TrimSpace(value))
				}
				continue
			}
			fields := strings.Fields(text)
			if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '#' }); comment >= 0 {
				fields = fields[:comment]
			}
			if len(fields) == 1 || len(fields) == 3 {
				library, fields = resolve(location, fields[0]), fields[1:]
			}
			switch {
			case len(fields) == 0:
			case len(fields) != 2 || library == "":
				return lines.Errorf("%.100q does not have the form \"LIBRARY FACTORY CLASS\"", text)
			default:
				classes = append(classes, class{fields[1], library, fields[0], fmt.Sprintf("%s:%d", file.Path, lines.Number())})
			}
		}
		return nil
	})
	return classes, err
}

// resolve returns a path with a slash in it, as dlopen would search for one without.
func resolve(folder, path string) string {
	if path = os.ExpandEnv(path); !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	if !strings.Contains(path, "/") {
		return "./" + path
	}
	return path
}

// A catalog holds the classes of the folders on the component path.
type catalog struct {
	classes map[string]class
	path    []string // for messages, with why a folder was passed over
}

// appendPath passes over a folder that is not there, as a shell does with PATH.
// Old scripts name the one that held TauMeasurement, which is now built in.
func (c *catalog) appendPath(spelled string) error {
	unset := ""
	folder := os.Expand(spelled, func(name string) string {
		value, isSet := os.LookupEnv(name)
		if !isSet {
			unset = cmp.Or(unset, name)
		}
		return value
	})
	entries, err := os.ReadDir(folder)
	switch {
	case unset != "":
		c.path = append(c.path, fmt.Sprintf("%s ($%s is not set)", spelled, unset))
		return nil
	case err != nil:
		c.path = append(c.path, fmt.Sprintf("%s (%v)", folder, errors.Unwrap(err)))
		return nil
	}
	c.path = append(c.path, folder)
	for _, entry := range entries {
		if name := entry.Name(); !strings.EqualFold(filepath.Ext(name), ".cca") || name[0] == '.' || entry.IsDir() {
			continue
		}
		classes, err := readCatalog(formats.NewFile(filepath.Join(folder, entry.Name())))
		if err != nil {
			return err
		}
		for _, listed := range classes {
			if _, earlier := c.classes[listed.name]; !earlier {
				c.classes[listed.name] = listed
			}
		}
	}
	return nil
}

func (c *catalog) find(name string) (class, error) {
	if found, ok := c.classes[name]; ok {
		return found, nil
	}
	if len(c.path) == 0 {
		return class{}, fmt.Errorf("no class %q; first name the folder of its .cca file, with `path append DIR`", name)
	}
	known := slices.Sorted(maps.Keys(c.classes))
	return class{}, fmt.Errorf("no class %q in the .cca files of %s; %s", name, strings.Join(c.path, ", "), spell.Suggest(name, append(known, builtIn)))
}
