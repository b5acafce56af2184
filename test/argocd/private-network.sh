#!/bin/sh
# Runs a command in a network namespace of its own, which has only loopback.
# Argo CD's application controller serves metrics on every interface, and no flag changes that.
set -eu

fail() {
  echo "The tests on real Argo CD need a private network namespace: $1" >&2
  exit 1
}

[ $# -gt 0 ] || { echo "Usage: $0 COMMAND [ARGUMENT...]" >&2; exit 2; }
PATH=$PATH:/usr/sbin:/sbin
command -v unshare >/dev/null || fail 'unshare (util-linux) was not found. They run only on Linux.'
command -v ip >/dev/null || fail 'ip (iproute2) was not found.'

flags=--net
[ "$(id -u)" = 0 ] || flags='--net --user --map-root-user'
# shellcheck disable=SC2086
refusal=$(unshare $flags ip link set lo up 2>&1) ||
  fail "\"unshare $flags\" failed ($refusal). Allow user namespaces, or run as root with CAP_SYS_ADMIN and CAP_NET_ADMIN."

WAVES_OUTER_NETWORK=$(readlink /proc/self/ns/net)
export WAVES_OUTER_NETWORK
# shellcheck disable=SC2086
exec unshare $flags sh -c 'ip link set lo up && exec "$@"' sh "$@"
