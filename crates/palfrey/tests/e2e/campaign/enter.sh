# shellcheck shell=sh
# Runs a command as the first process of new namespaces, with a small disk and a clock of their own.
# Usage: enter.sh SCRATCH CLOCK_SOURCE COMMAND...
set -eu
PATH=$PATH:/usr/sbin
ip link set lo up
mount -t tmpfs scratch "$1"
mkdir "$1/etc" "$1/disk"
mount -t tmpfs -o size=768m disk "$1/disk"
for name in passwd group hosts nsswitch.conf ld.so.cache alternatives ssl/certs; do
    mkdir -p "$1/etc/$(dirname $name)"
    cp -R "/etc/$name" "$1/etc/$name"
done
cc -O2 -shared -fPIC -o "$1/etc/clock.so" "$2" -ldl
head -c 8 /dev/zero > "$1/etc/clock"
echo /etc/clock.so > "$1/etc/ld.so.preload"
mount --rbind "$1/etc" /etc
export TMPDIR="$1/disk"
shift 2
# This shell stays, to reap the orphans.
setpriv --ambient-caps=-all --inh-caps=-all "$@" || exit
