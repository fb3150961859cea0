package align

import (
	"regexp"
	"strings"
	"sync"
)

// location matches what tools append: TAU's [{solver.c} {12,1}-{30,1}] and [THROTTLED],
// HPCToolkit's [libc.so.6].
var location = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` +\[(\{[^{}]*\} *\{[^\]]*\}|THROTTLED|OpenMP location: [^\]]*|lib[\w.+-]+\.so[\d.]*)\]`)
})

// WithoutLocation drops a name's place in the source, which moves with every edit.
func WithoutLocation(name string) string {
	if !strings.Contains(name, " [") {
		return name
	}
	return strings.TrimSpace(location().ReplaceAllString(name, ""))
}

// signature matches "void solve(Mat *) C" and, as TAU spells a name with a type, "solve void (Mat *)".
var signature = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:[^()]* )?[*&]*([\w:~]+)\(.*\)(?: C| const)?|([\w:~]+) [^()]+ \(.*\))$`)
})

// BareName returns the function in a name that is a signature, else the name
// without its location. It is a part of the name, as a filter needs.
func BareName(name string) string {
	bare := WithoutLocation(name)
	if match := signature().FindStringSubmatch(bare); match != nil {
		bare = match[1] + match[2]
	}
	if bare == "" || !strings.Contains(name, bare) {
		return name
	}
	return bare
}
