#!/bin/sh
# bin/howdah in the archive. It follows links once, so a running worker stays with its release
# during an upgrade.
self=$(readlink -f -- "$0") || exit
release=${self%/*/*}
exec "$release/bin/node" "$release/howdah/dist/lib/cli.js" "$@"
