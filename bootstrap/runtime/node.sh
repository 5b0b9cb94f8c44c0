#!/bin/sh
# bin/node in the archive. It prefers the host's libraries, which get the host's security updates.
# The host's loader says whether they are new enough for Node.js and the native addons.
self=$(readlink -f -- "$0") || exit
release=${self%/*/*}
libraries=$(
  exec 2>&1
  cd "$release/" && read -r addons <runtime/addons.txt &&
    LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=$addons runtime/node --version
) || libraries='not found'
case $libraries in
  *'not found'* | *'cannot be preloaded'*) exec "$release/runtime/start-node" "$@" ;;
  *) exec "$release/runtime/node" "$@" ;;
esac
