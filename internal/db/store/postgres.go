package store

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

var postgresDialect = &dialect{
	id:           "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
	hasVersion:   "SELECT count(*) FROM pg_tables WHERE tablename = 'stint_version' AND schemaname = ANY (current_schemas(false))",
	hasStrangers: "SELECT 0", // a team's database may well hold other tables
	lockSchema:   "SELECT pg_advisory_xact_lock(hashtext('stint_version'))",
	rowsAtOnce:   200,
	explain:      explainPostgres,
	forbids:      forbidsPostgres,
}

func openPostgres(url string) (*Store, error) {
	const connectPatience = 10 * time.Second
	// Neither the URL nor the parser's error is shown. A password with a bare @ or / ends up in other fields.
	config, err := pgx.ParseConfig(url)
	if err != nil || strings.Contains(config.Host+config.Database, "@") {
		return nil, errors.New("the PostgreSQL URL or a file that it names cannot be read; its form is " +
			"postgres://user:password@host:5432/database?sslmode=require, with @ / ? in a password as %40 %2F %3F")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectPatience)
	// A plan that is kept for any parameters would scan a large table for a rare tag.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	name := fmt.Sprintf("postgres://%s@%s/%s", config.User, net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))), config.Database)
	return &Store{db: stdlib.OpenDB(*config), dialect: postgresDialect, name: name}, nil
}

func forbidsPostgres(err error) bool {
	const noPrivilege, readOnly = "42501", "25006"
	var refusal *pgconn.PgError
	return errors.As(err, &refusal) && (refusal.Code == noPrivilege || refusal.Code == readOnly)
}

func explainPostgres(err error) error {
	const diskFull, noSchema = "53100", "3F000"
	var refusal *pgconn.PgError
	var connecting *pgconn.ConnectError
	var network *net.OpError
	refused := errors.As(err, &refusal)
	switch {
	case errors.As(err, &connecting) && refused:
		return fmt.Errorf("the server refused the connection: %s", refusal.Message)
	case connecting != nil:
		cause, _, _ := strings.Cut(connecting.Unwrap().Error(), "\n") // it is the same with and without TLS
		return fmt.Errorf("cannot connect: %s; check that the server is running", cause)
	case refused && (refusal.Code == diskFull || strings.Contains(refusal.Hint, "disk space")): // a quota has only the hint
		return fmt.Errorf("%s; no trial is stored in part, so free some space on the server, and try again", refusal.Message)
	case refused && refusal.Code == noSchema:
		return errors.New("no schema of the search_path exists that this user may use; make one with CREATE SCHEMA")
	case refused && refusal.SeverityUnlocalized == "FATAL", errors.As(err, &network),
		errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, driver.ErrBadConn), errors.Is(err, pgconn.ErrConnClosed):
		return fmt.Errorf("the connection was lost (%w); no trial is stored in part, so it is safe to try again", err)
	}
	return err
}
