package lib

import (
	html "html/template"
	"io"
	text "text/template"
	"time"
	"unsafe"

	"example.com/app/lib/internal/secret"
	cca "example.com/app/other/v2"
	"example.com/app/sync"
)

type Token = secret.Token

type count = int

type hidden struct{}

type Fault struct{}

func (*Fault) Error() string { return "fault" }

type Awkward interface {
	io.ReadCloser
	io.WriteCloser
	Unnamed(int, string, ...any) (int, error)
	Clashing(proxy, nil, float64 int, _ string, arg4 bool, _ ...int) (_ int, err bool, _ error)
	Imports(text *text.Template, html *html.Template, sync sync.Job, cca cca.Thing, p unsafe.Pointer)
	Literals(func(...int) (n int, err error), chan (<-chan int), map[[2]int]struct {
		io.Reader
		A int `json:"a"`
	}) interface {
		error
		Code() int
	}
	Aliased(secret.Token, count) (*Fault, time.Duration)
}

type Number interface{ ~int | ~float64 }

type Table[K comparable, V Number, _ any, proxy interface{ *V | []V }, sync ~[]K] interface {
	Put(K K, V V, p proxy, s sync) (Table[K, V, int, proxy, sync], error)
}

type Pair[T any] interface{ Swap(a, b T) (T, T) }

type (
	Ints          = Pair[int]
	Slices[E any] = Pair[[]E]
)

type Sealed interface {
	Open()
	seal()
}

type Leaky interface {
	Hidden() hidden
	Internal(secret.Key)
	Field(struct{ x int })
}

type private interface{ Open() }

func Helper() {}
