# Traps, pipes, jobs and descriptors in three shells, and an exit status.
# Needs: bash dash zsh awk perl xz
for shell in bash dash zsh; do
    $shell -c '
        trap "echo urgent" URG; trap "echo user" USR1; trap "echo leaving" EXIT
        i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done
        kill -URG $$; kill -USR1 $$
        (exit 3) & wait $!; echo "job $?"
        yes | head -n 2
        exec 3>file; echo kept >&3; exec 3>&-; cat file
        ls /proc/self/fd
        timeout 0.1 sleep 10; echo "timeout $?"
        ulimit -s -n 2>/dev/null; umask
        exit 7'
    echo "$shell $?"
done
seq 200000 | awk '{ print $1 * 7919 % 100003 }' | sort -n --parallel=2 | xz -T2 -1 | xz -d | cksum
perl -e '$SIG{ALRM} = sub { die "alarm\n" }; eval { alarm 1; 1 while 1 }; print $@; print select(undef, undef, undef, 0.05), "\n"'
echo done
exit 5
