#!/bin/sh
# Runs a command on the head of a private cluster, whose nodes node1 and node2 have
# their own network, host name and local storage. All of it ends with the command.
#
# In the command, `on NODE COMMAND...` does what ssh would, and `lose NODE` kills all on a node at once.
set -eu
PATH=$PATH:/usr/sbin:/sbin

case ${STAGE:-} in
"")
    STAGE=head exec unshare --map-root-user --net --uts --mount-proc --pid --kill-child sh "$0" "$@"
    ;;
node)
    hostname "$1"
    for folder in /dev/shm "$STINT_LOCAL_DIR" "$TMPDIR"; do mount -t tmpfs none "$folder"; done
    touch "$CLUSTER/$1.up"
    exec sleep 600
    ;;
esac

export CLUSTER="$PWD/cluster"
PATH=$CLUSTER:$PATH
mkdir "$CLUSTER"
cat >"$CLUSTER/on" <<'END'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
node=$1
shift
exec nsenter --target "$(cat "$CLUSTER/$node")" --net --uts --mount sh -c "$*"
END
cat >"$CLUSTER/lose" <<'END'
#!/bin/sh
keeper=$(cat "$CLUSTER/$1") # it stays, so that the network tells the launcher at once
residents() { pgrep --ns "$keeper" --nslist net | grep -vx "$keeper"; }
kill -STOP $(residents)
kill -KILL $(residents)
END
chmod +x "$CLUSTER/on" "$CLUSTER/lose"

hostname head
printf '%s\n' "127.0.0.1 localhost" "192.0.2.9 head" "192.0.2.1 node1" "192.0.2.2 node2" >"$CLUSTER/hosts"
mount --bind "$CLUSTER/hosts" /etc/hosts
ip link set lo up
ip link add eth0 up type bridge
ip address add 192.0.2.9/24 dev eth0
for n in 1 2; do
    STAGE=node unshare --net --uts --mount sh "$0" node$n &
    until [ -e "$CLUSTER/node$n.up" ]; do kill -0 $! && sleep 0.01 || exit; done
    echo $! >"$CLUSTER/node$n"
    ip link add port$n up master eth0 type veth peer name eth0 netns $!
    on node$n "ip link set lo up && ip link set eth0 up && ip address add 192.0.2.$n/24 dev eth0"
done
"$@"
