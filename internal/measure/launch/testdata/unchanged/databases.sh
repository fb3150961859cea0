# SQLite, and a PostgreSQL server, which wakes its processes with SIGURG.
# Needs: sqlite3 psql setpriv
set -e
sqlite3 db 'pragma journal_mode = wal; create table t as select value v from generate_series(1, 300000); create index i on t (v % 997); select sum(v) from t'
bin=$(dirname "$(ls /usr/lib/postgresql/*/bin/initdb | tail -n 1)")
data=$(mktemp -d /tmp/stint-postgres.XXXXXX)
owner=()
if ((EUID == 0)); then # which the server refuses to be
    chown nobody "$data"
    owner=(setpriv --reuid nobody --regid nogroup --clear-groups)
fi
cd "$data"
"${owner[@]}" "$bin/initdb" -D db -U tester --no-sync >/dev/null
trap '"${owner[@]}" "$bin/pg_ctl" -D db -s stop; rm -rf "$data"' EXIT
"${owner[@]}" "$bin/pg_ctl" -D db -s -l log -o "-c listen_addresses= -c fsync=off -k $data" start
psql -X -h "$data" -U tester postgres -qAt -c 'create table t as select generate_series(1, 300000) v' \
    -c 'set parallel_setup_cost = 0; set min_parallel_table_scan_size = 0' -c 'select sum(v), count(distinct v % 997) from t' -c 'select sum(v) from t'
echo done
