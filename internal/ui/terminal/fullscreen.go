package terminal

import (
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// A FullScreen is a terminal that is drawn anew in place. A nil one is any other output.
type FullScreen struct {
	out     *os.File
	restore func()
}

// TakeScreen turns to the terminal's other screen, and calls quit when q or Ctrl-C is typed.
// It returns nil if out cannot do that.
func TakeScreen(in io.Reader, out io.Writer, quit func()) *FullScreen {
	file, isFile := out.(*os.File)
	if !isFile || !Is(out) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	const enter, leave = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h\x1b[?1049l" // also hides the cursor, and cuts long lines
	restoreKeys := watchKeys(in, quit)
	_, _ = file.WriteString(enter) // Show reports a terminal that has gone
	return &FullScreen{file, sync.OnceFunc(func() {
		restoreKeys()
		_, _ = file.WriteString(leave)
	})}
}

func watchKeys(in io.Reader, quit func()) (restore func()) {
	keyboard, isFile := in.(*os.File)
	if !isFile {
		return func() {}
	}
	state, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil { // it is no terminal, and a signal must do
		return func() {}
	}
	go func() {
		defer quit()
		for key := []byte{0}; !strings.ContainsRune("qQ\x03\x04", rune(key[0])); {
			if _, err := keyboard.Read(key); err != nil {
				return
			}
		}
	}()
	return func() { _ = term.Restore(int(keyboard.Fd()), state) }
}

// Height returns the lines that there is room for.
func (s *FullScreen) Height() int {
	const usual = 30
	if s != nil {
		if _, height, err := term.GetSize(int(s.out.Fd())); err == nil && height > 0 {
			return height
		}
	}
	return usual
}

// Show replaces what the screen shows, without flicker.
func (s *FullScreen) Show(text string) error {
	lines := strings.Split(text, "\n")
	_, err := s.out.WriteString("\x1b[H" + strings.Join(lines[:min(len(lines), s.Height())], "\x1b[K\r\n") + "\x1b[J")
	return err
}

// Close gives the terminal back as it was. It may be called again.
func (s *FullScreen) Close() {
	if s != nil {
		s.restore()
	}
}
