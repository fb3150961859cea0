// Manual writes stint's manual pages and shell completions, from the commands' own
// help, into the folder that it is given, laid out as in /usr/share.
package main

import (
	"bytes"
	"compress/gzip"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/stint/stint/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	share, root := os.Args[1], cli.NewRootCommand()
	var bash, zsh, fish bytes.Buffer
	check(root.GenBashCompletionV2(&bash, true))
	check(root.GenZshCompletion(&zsh))
	check(root.GenFishCompletion(&fish, true))
	write(filepath.Join(share, "bash-completion/completions/stint"), bash.Bytes())
	write(filepath.Join(share, "zsh/site-functions/_stint"), zsh.Bytes())
	write(filepath.Join(share, "fish/vendor_completions.d/stint.fish"), fish.Bytes())
	writePages(root, filepath.Join(share, "man/man1"))
}

func writePages(cmd *cobra.Command, dir string) {
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			writePages(child, dir)
		}
	}
	name := strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ".1.gz"
	helpToMarkdown(cmd)
	cmd.DisableAutoGenTag = true
	var page bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&page, gzip.BestCompression) // only a bad level fails
	check(doc.GenMan(cmd, &doc.GenManHeader{Source: "stint", Manual: "stint manual"}, packer))
	check(packer.Close())
	write(filepath.Join(dir, name), page.Bytes())
}

var (
	markup   = regexp.MustCompile(`[\\*_<>\[\]|]`)
	indented = regexp.MustCompile(`(?m)(^ .*\n?)+`)
)

// helpToMarkdown keeps plain text as it is, which cobra takes for Markdown.
func helpToMarkdown(cmd *cobra.Command) {
	escape := func(text string) string { return markup.ReplaceAllString(text, `\$0`) }
	blocks := indented.FindAllString(cmd.Long, -1)
	var long strings.Builder
	for i, prose := range indented.Split(cmd.Long, -1) {
		long.WriteString(escape(prose))
		if i < len(blocks) {
			long.WriteString("\n```\n" + strings.TrimRight(blocks[i], "\n") + "\n```\n")
		}
	}
	cmd.Long = long.String()
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Usage = escape(flag.Usage) })
}

func write(path string, content []byte) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, content, 0o644))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
