package query

import (
	"embed"
	"regexp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/db/tables"
)

// The shipped queries are written in the SQL that SQLite and Spark have in common.
//
//go:embed views/*.sql
var viewFiles embed.FS

// A View is a shipped query, which others can select from.
type View struct {
	Name string `json:"name"`
	SQL  string `json:"sql"`
}

// Views returns the shipped queries.
func Views() (views []View) {
	entries, _ := viewFiles.ReadDir("views") // they are in the binary
	for _, entry := range entries {
		text, _ := viewFiles.ReadFile("views/" + entry.Name())
		views = append(views, View{strings.TrimSuffix(entry.Name(), ".sql"), string(text)})
	}
	return views
}

// Names returns those of the tables and views.
func Names() (names []string) {
	for _, table := range tables.All {
		names = append(names, table.Name)
	}
	for _, view := range Views() {
		names = append(names, view.Name)
	}
	return names
}

// Expand takes the bare name of a table or view for a query of all its rows.
func Expand(statement string) string {
	if name := strings.ToLower(strings.Trim(statement, "; \t\r\n")); slices.Contains(Names(), name) {
		return "SELECT * FROM " + name
	}
	return statement
}

// Mentions reports whether a word is in a statement. It may be in a comment or a text.
func Mentions(statement, word string) bool {
	return regexp.MustCompile(`(?i)\b` + word + `\b`).MatchString(statement)
}
