package secret

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/testenv/mpitest"
)

// In these commands | parts the arguments, and «» marks what must be masked.
var commands = []string{
	// Options and variables.
	`app|--password=«hunter2»|--size|5`,
	`app|--token|«hunter2»|input.dat`,
	`app|-passwd|«-hunter2»|--db-pass|«x»|--pw=«1234»`,
	`app|--password|«two words»|--password=«a;b&c d'e"f»|next`,
	`env|API_KEY=«k»|PGPASSWORD=«12»|AWS_SECRET_ACCESS_KEY=«a/b+c=»|HF_TOKEN=«hf_x»|SECRET_KEY_BASE=«x»|N=4|app`,
	`java|-Ddb.password=«x»|-Djavax.net.ssl.keyStorePassword=«y»|--apiKey|«z»|-Xmx4g`,
	`docker|run|--env=DB_PASSWORD=«a b»|-e|TOKEN2=«c»|image`,
	`mpiexec|-genv|DB_PASSWORD|«x»|-n|4|app`,
	`/usr/bin/mysql|-uann|-p«hunter2»|-P|3306`,
	`sshpass|-p|«hunter2»|ssh|-p|22|host`,
	`redis-cli|-p|6379|-a|«hunter2»`,
	// URLs and connection strings.
	`app|postgres://ann:«hunter2»@localhost:5432/db?sslmode=require`,
	`app|--db=postgresql://ann:«p@ss/w:rd#»@db/runs|redis://:«x»@cache`,
	`git|clone|https://«ghp_x»@example.org/a.git|https://x-access-token:«y»@example.org`,
	`curl|https://example.org/a?n=1&access_token=«x.y»&size=2&X-Amz-Signature=«f00d»`,
	`curl|-u|ann:«hunter 2»|--proxy-user=bob:«x»`,
	`app|ann:«hunter2»@tcp(db:3306)/runs`,
	`app|host=db password=«hunter2» dbname=runs|host=db password = '«a b»' port=1`,
	`app|Server=db;Pwd=«a b»;Database=runs|jdbc:sqlserver://db:1433;user=ann@corp;password=«{a;b»};x=1`,
	// Headers and JSON.
	`curl|-H|Authorization: Bearer «a.b.c»|-H|X-Api-Key:«k»|-H|Cookie: «a=1; b=2»|url`,
	`app|{"user": "ann", "password": "«a \" b»", "n": 1}`,
	// Scripts.
	`sh|-c|TOKEN=«x» ./app --password «y» --size 5`,
	`bash|-lc|export DB_PASS='«a b»'; curl -H "Authorization: Basic «eA==»" -u 'ann:«c d»' url`,
	`sh|-c|cd run; export TOKEN=«x»; curl -d "{\"secret\":\"«y z»\"}" 'https://h/?key=«k»'`,
	`psql|-c|ALTER USER ann PASSWORD '«x»'`,
	// Nothing to mask.
	`app|--tokens|512|--key-size|256|--passes|3|-p|4|--pass|2|--key=1|--max-token|4096|--token-count=100000`,
	`app|--password-file|pw.txt|--secret-name=prod|--sort-key|name|--bypass|cache|--monkey=yes|--author|ann|--keyspace=a`,
	`psql|--password|--host|db|--no-password|runs|--password|-h|db|--ask-pass|hosts|--password=`,
	`./make_token|input.dat|/etc/passwd:/mnt|token|key|--token`,
	`app|ssh://git@example.org/a|postgres://ann@db:5432/runs|http://[::1]:80/@ann|https://example.org:8080/@ann|file:///a@b`,
	`app|ann@host:dir/a@b|-e|perf::CYCLES@f100|-u|1000:1000|-u|http://host/|PAPI_TOT_CYC@1000`,
	``,
}

var marked = regexp.MustCompile(`«[^»]*»`)

func parse(command string) (args, masked []string) {
	return strings.Split(strings.NewReplacer("«", "", "»", "").Replace(command), "|"), strings.Split(marked.ReplaceAllString(command, Mask), "|")
}

func TestArgs(t *testing.T) {
	for _, command := range commands {
		args, want := parse(command)
		if got := Args(args); shell.Join(got) != shell.Join(want) {
			t.Errorf("got  %s\nwant %s", shell.Join(got), shell.Join(want))
		}
		// The readers mask again what was masked when it was written.
		for _, line := range []string{shell.Join(want), strings.Join(want, " ")} {
			if got := Text(line); got != line {
				t.Errorf("a second pass makes\n%s of\n%s", got, line)
			}
		}
	}
}

// Other tools keep a command as one line, with or without quotes.
func TestText(t *testing.T) {
	for _, line := range []string{
		`./app --password=«x» --token «y» -n 4 postgres://ann:«z»@db/runs`,
		`curl -H Authorization: Bearer «x» url`,
		`app '--password=«a b'\''c»' --token '«d e»' 'host=db password=«f»' -n 4`,
		`sh -c 'TOKEN=«x» ./app --password '\''«a b»'\'' -n 4'`,
		"user: ann\npassword: «x»\nsize: 4",
	} {
		args, want := parse(line)
		if got := Text(args[0]); got != want[0] {
			t.Errorf("got  %s\nwant %s", got, want[0])
		}
	}
}

var values = [][3]string{
	{"DB Password", "1", Mask}, {"token", "abc", Mask}, {"api_key", "abc", Mask}, {"db", "postgres://ann:x@db", "postgres://ann:***@db"},
	{"key", "value", "value"}, {"pass", "2", "2"}, {"tokens", "4096", "4096"}, {"secret", "", ""},
}

func TestValue(t *testing.T) {
	for _, v := range values {
		if got := Value(v[0], v[1]); got != v[2] {
			t.Errorf("%s=%s became %q, want %q", v[0], v[1], got, v[2])
		}
	}
}

func TestCMasksAsGoDoes(t *testing.T) {
	mpitest.Need(t, "cc")
	program := filepath.Join(t.TempDir(), "mask")
	flags := strings.Fields("-Wall -Wextra -Wshadow -Werror -D_GNU_SOURCE -I../../../libstint testdata/mask.c -o " + program)
	if os.Getenv("STINT_TEST_EMULATED") == "" {
		flags = append(flags, "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
	}
	if output, err := exec.CommandContext(t.Context(), "cc", flags...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	var cases [][2]string
	var pieces []string
	for _, v := range values {
		cases = append(cases, [2]string{v[0], v[1]})
	}
	for _, command := range commands {
		args, _ := parse(command)
		text := strings.Join(args, "\x00")
		cases = append(cases, [2]string{"", text}, [2]string{"", shell.Join(args)})
		pieces = append(pieces, regexp.MustCompile(`://|[\w-]+|.`).FindAllString(text, -1)...)
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 20000 {
		var text string
		for range 1 + random.IntN(4) {
			start := random.IntN(len(pieces))
			text += strings.Join(pieces[start:min(len(pieces), start+1+random.IntN(8))], "")
		}
		cases = append(cases, [2]string{"", text})
	}
	cases = append(cases, [2]string{"", strings.Repeat("a:b@/", 50)}, [2]string{"", "token=" + strings.Repeat("x", 2*maxReach)})

	var requests bytes.Buffer
	for _, c := range cases {
		fmt.Fprintf(&requests, "%d %d\n%s%s", len(c[0]), len(c[1]), c[0], c[1])
	}
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Stdin, cmd.Stderr = &requests, t.Output()
	output, err := cmd.Output()
	answers := strings.Split(string(output), "\x00")
	if err != nil || len(answers) != len(cases)+1 {
		t.Fatalf("%d answers to %d requests: %v", len(answers)-1, len(cases), err)
	}
	for i, c := range cases {
		if want := strings.ReplaceAll(Value(c[0], c[1]), "\x00", " "); answers[i] != want {
			t.Fatalf("of %q, C makes %q and Go %q", c, answers[i], want)
		}
	}
}

func FuzzArgs(f *testing.F) {
	for _, command := range commands {
		args, _ := parse(command)
		f.Add(strings.Join(args, "\x00"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		args := strings.Split(text, "\x00")
		masked := Args(args)
		if len(masked) != len(args) || len(Text(text)) > 2*len(text) { // secret.c allocates by this bound
			t.Fatalf("%q became %q", args, masked)
		}
		for i, arg := range masked {
			if arg != args[i] && !strings.Contains(arg, Mask) {
				t.Errorf("%q became %q", args[i], arg)
			}
		}
	})
}
