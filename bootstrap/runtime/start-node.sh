#!/bin/sh
# runtime/start-node in the archive: Node.js on the libraries that were packed with it. The path is
# an argument of the loader and no variable, so the programs that tasks start never see it.
# It must work with an empty environment. The loader itself expands $ORIGIN.
exec "${0%/*}/lib/ld.so" --library-path "\$ORIGIN/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
  "${0%/*}/node" --require "${0%/*}/exec-path.cjs" "$@"
