#!/bin/bash
# Makes a new node a Howdah worker. It needs neither Node.js nor the internet: all comes from the
# master. `howdah bootstrap`, on the master, prints the options for a cluster.
#
# It must run on CentOS 7: Bash 4.2, systemd 219, coreutils 8.22 and OpenSSH 6.6. That Bash takes an
# empty array for an unset variable, hence ${list[@]+"${list[@]}"}.
set +x # A trace would put the secrets in the cloud's log.
set -euo pipefail
umask 022

# `howdah bootstrap --upload-to` writes a copy of this script with its options here.
PRESET=()

readonly PREFIX=/opt/howdah CONFIG=/etc/howdah STATE=/var/lib/howdah UNITS=/etc/systemd/system
readonly MOST_SECRET_BYTES=1048576

usage() {
  cat <<'TEXT'
Usage: howdah-bootstrap.sh OPTIONS

  --master USER@HOST[:PORT]  the login from which to fetch Howdah and the DAGs
  --host-key KEY             the master's public host key; may be repeated
  --archive PATH             on the master: what `howdah bootstrap pack` made
  --dags PATH                on the master: the DAG folder
  --secrets-file FILE        holds the SSH key, HOWDAH_DATABASE_URL and HOWDAH_SECRET_KEY
  --secrets-command COMMAND  or prints them

  --sync-only                keep the DAG folder in step, and start no worker
  --dags-to PATH             the DAG folder on this node (default: /opt/howdah/dags)
  --exclude NAME             leave this out of it, as in .git; may be repeated
  --replace                  move aside a folder there that Howdah did not make
  --user NAME                owns that folder and runs the tasks (default: howdah)
  --queues A,B               the worker's queues (default: all)
  --slots N                  how many tasks it runs at once (default: the cores, at least 8)
  --drain-timeout DURATION   how long its tasks get to finish when it stops (default: 10m)
  --sync-interval DURATION   how often to look for changed DAGs (default: 30s)
  --sha256 CHECKSUM          accept only this archive (default: the master's current one)
  --skip-hosts PATTERN       do nothing where the host's name matches, as in 'master-*'
  --timeout DURATION         stop retrying after this long (default: 10m)
  --exit-zero                exit with 0 even after a failure, so that the cloud keeps the node
  --check                    only check these options

Exit status: 0 done, 1 failed, 2 wrong usage or configuration.
TEXT
}

# Once there is a $work, this is no master, and the journal keeps a copy.
say() {
  printf 'howdah-bootstrap: %s\n' "$1" >&2
  [[ -z $work ]] || logger --tag howdah-bootstrap -- "$1" 2>/dev/null || true
}
fail() { say "$1" && exit 1; }
refuse() { say "$1" && exit 2; }

finish() {
  local status=$?
  [[ -z $work ]] || rm -rf "$work" "$PREFIX/incoming"
  if ((status != 0 && exit_zero && !check)); then
    say 'This node is NOT set up. Exiting with 0, as --exit-zero asks.'
    exit 0
  fi
  exit $((status > 2 ? 1 : status))
}

## Options

master='' archive='' dags='' secrets_file='' secrets_command='' host_keys=() excludes=()
dags_to=$PREFIX/dags user=howdah queues='' slots='' sha256='' skip_hosts=''
drain_timeout=10m sync_interval=30s timeout=10m sync_only=0 replace='' exit_zero=0 check=0 work=''

# An argument may be a secret given by mistake, so no message repeats a value.
read_options() {
  local name value
  [[ " $* " != *' --exit-zero '* ]] || exit_zero=1
  while (($# > 0)); do
    name=${1%%=*}
    case $name in
      -h | --help) usage && exit 0 ;;
      --sync-only | --replace | --exit-zero | --check)
        [[ $1 == "$name" ]] || refuse "$name takes no value."
        value=1
        ;;
      --master | --host-key | --archive | --dags | --secrets-file | --secrets-command | --dags-to | \
        --user | --queues | --slots | --drain-timeout | --sync-interval | --sha256 | --skip-hosts | \
        --exclude | --timeout)
        if [[ $1 == *=* ]]; then value=${1#*=}; else shift && value=${1-}; fi
        [[ $value && $value != --* ]] || refuse "$name needs a value."
        ;;
      --*) refuse "There is no option $name. See --help." ;;
      *) refuse 'An argument follows no option. Put quotes around a value that has spaces.' ;;
    esac
    name=${name#--}
    case $name in
      host-key) host_keys+=("$value") ;;
      exclude) excludes+=("--exclude=$value") ;;
      *) printf -v "${name//-/_}" %s "$value" ;;
    esac
    shift
  done
}

# expect VARIABLE PATTERN WHAT
expect() { [[ ${!1} =~ ^($2)$ ]] || refuse "--${1//_/-} must be $3."; }

to_seconds() {
  expect "$1" '([0-9]{1,5}[smh]?){1,3}' "a duration, such as 90s, 10m or 1h30m"
  local text=${!1} total=0
  local -A length=([x]=1 [sx]=1 [mx]=60 [hx]=3600)
  while [[ $text =~ ^([0-9]+)([smh]?)(.*) ]]; do
    total=$((total + 10#${BASH_REMATCH[1]} * ${length[${BASH_REMATCH[2]}x]}))
    text=${BASH_REMATCH[3]}
  done
  printf -v "$1" %d "$total"
}

check_options() {
  [[ $master ]] || refuse '--master is missing. On the master, "howdah bootstrap" prints the options.'
  expect master '([[:alnum:]_][[:alnum:]_.-]*)@([[:alnum:]][[:alnum:]_.-]*)(:([1-9][0-9]{0,4}))?' \
    'a login and a host, as in hadoop@master-1 or hadoop@10.0.0.5:2222'
  login=${BASH_REMATCH[2]} host=${BASH_REMATCH[3],,} port=${BASH_REMATCH[5]:-22}
  ((port <= 65535)) || refuse 'The port in --master must be at most 65535.'
  for name in archive dags dags_to; do expect "$name" '/[^[:cntrl:]]+' 'an absolute path'; done
  expect user '[[:alpha:]_][[:alnum:]_.-]{0,31}' "a user's name"
  # systemd splits these into words, so they hold no space, quote or backslash.
  local word="[^[:space:][:cntrl:],\\\"']+" exclude
  expect queues "$word(,$word)*|" 'names, separated by commas'
  # shellcheck disable=SC2034 # expect reads it.
  for exclude in ${excludes[@]+"${excludes[@]}"}; do
    expect exclude "$word" 'a name without spaces or commas'
    expect exclude '--exclude=[^/]+/?' 'a name and no path, as in .git'
  done
  expect slots '[1-9][0-9]{0,8}|' 'a whole number, 1 or more'
  expect sha256 '[[:xdigit:]]{64}|' '64 hexadecimal digits'
  for name in drain_timeout sync_interval timeout; do to_seconds "$name"; done
  ((sync_interval > 0 && timeout > 0)) || refuse '--sync-interval and --timeout must be 1s or more.'
  ((sync_interval <= 86400)) || refuse '--sync-interval must be 24h at most.'
  [[ ${secrets_file:+x}${secrets_command:+x} == x ]] ||
    refuse 'Give either --secrets-file or --secrets-command.'

  local key type pattern=$host
  ((port == 22)) || pattern="[$host]:$port"
  ((${#host_keys[@]} > 0)) || refuse '--host-key is missing.'
  for key in "${host_keys[@]}"; do
    # A key starts with its own type, so the one word is enough.
    key=$(grep -Eom 1 '\bAAAA[[:alnum:]+/]{60,}=*' <<<"$key") || true
    type=$(base64 -d <<<"$key" 2>/dev/null | grep -Eaom 1 'ssh-(ed25519|rsa)|ecdsa-sha2-nistp[0-9]{3}') ||
      refuse "--host-key must be a public key, as in the master's /etc/ssh/ssh_host_ed25519_key.pub."
    known_hosts+="$pattern $type $key"$'\n'
  done
}

# Says why this node is to be left alone, if it is. Only local files and names are asked.
reason_to_skip() {
  local address own
  own=" $(hostname --all-ip-addresses || true) "
  # shellcheck disable=SC2053 # It is a pattern.
  if grep -Eqs '"isMaster"[[:space:]]*:[[:space:]]*true' /mnt/var/lib/info/instance.json; then
    echo 'This node is a master of its cluster.'
  elif [[ $skip_hosts && $HOSTNAME == $skip_hosts ]]; then
    echo "$HOSTNAME matches --skip-hosts."
  else
    for address in $(timeout 10 getent ahosts "$host" | cut -d ' ' -f 1); do
      [[ $address == 127.* || $address == ::1 || $own == *" $address "* ]] || continue
      echo 'This node is the master.' && break
    done
  fi
}

## Retries

# Runs a program until the deadline at most, without the lock.
bounded() (
  timeout --kill-after=5 $((deadline > SECONDS ? deadline - SECONDS : 1)) "$@" </dev/null 9>&- &
  # timeout has a process group of its own, which Ctrl-C does not reach.
  trap 'kill $!' HUP INT TERM
  wait $! && exit
  status=$?
  ((status != 124 && status != 137)) || echo 'It did not end in time.' >&2
  exit "$status"
)

# retry WHAT COMMAND…: Bash ignores `set -e` within the command, which must check each of its steps.
retry() {
  local what=$1 pause=1 wait
  shift
  until "$@"; do
    # Nodes come in batches, which should not all knock at once.
    wait=$((pause + RANDOM % pause))
    ((SECONDS + wait < deadline)) || fail "Could not $what within ${timeout}s. Giving up."
    say "Could not $what. Trying again in ${wait}s."
    sleep "$wait"
    pause=$((pause < 16 ? pause * 2 : 16))
  done
}

## Secrets. They pass only through Bash's own commands, so no argument list holds one.

fetch_secrets() {
  local command=(bash -o pipefail -c "$secrets_command") status=0
  if [[ $secrets_file ]]; then
    [[ -f $secrets_file ]] || refuse 'There is no file where --secrets-file points.'
    [[ $(stat -L -c %a -- "$secrets_file") == *00 ]] ||
      refuse "Others can use $secrets_file. Run: chmod 600 $secrets_file"
    command=(cat -- "$secrets_file")
  fi
  bounded "${command[@]}" | head -c $((MOST_SECRET_BYTES + 1)) >"$work/secrets" || status=$?
  (($(stat -c %s "$work/secrets") <= MOST_SECRET_BYTES)) || refuse 'The secrets are larger than 1 MB.'
  return "$status"
}

read_secrets() {
  local line name value number=0 in_key=0 ssh_key=''
  iconv -f UTF-8 -t UTF-8 "$work/secrets" &>/dev/null ||
    refuse 'The secrets are not UTF-8. Save them in that encoding.'
  while read -r line || [[ $line ]]; do
    number=$((number + 1))
    [[ ${line#$'\xef\xbb\xbf'} =~ ^[[:space:]]*(.*[^[:space:]]) ]] || continue
    line=${BASH_REMATCH[1]}
    if ((in_key)) || [[ $line == -----BEGIN*'PRIVATE KEY-----' ]]; then
      ((in_key)) || [[ -z $ssh_key ]] || refuse "Line $number of the secrets starts a second SSH key."
      ssh_key+=$line$'\n'
      if [[ $line == -----END* ]]; then in_key=0; else in_key=1; fi
    elif [[ $line =~ ^(export[[:space:]]+)?([[:alpha:]_][[:alnum:]_]*)[[:space:]]*=[[:space:]]*(.*) ]]; then
      name=${BASH_REMATCH[2]} value=${BASH_REMATCH[3]}
      [[ ${name^^} != HOWDAH_* ]] || name=${name^^}
      [[ $value != \"*\" && $value != \'*\' ]] || value=${value:1:-1}
      [[ ${variables[$name]-$value} == "$value" ]] ||
        refuse "Line $number of the secrets gives a second value to an earlier line's name."
      variables[$name]=$value
    elif [[ $line != '#'* ]]; then
      refuse "Line $number of the secrets is neither NAME=VALUE nor part of an SSH private key."
    fi
  done <"$work/secrets"

  [[ $ssh_key ]] || refuse 'The secrets hold no SSH private key. Add it whole, from its -----BEGIN line.'
  printf %s "$ssh_key" >"$work/ssh_key"
  chmod 600 "$work/ssh_key"
  ssh-keygen -y -P '' -f "$work/ssh_key" &>/dev/null ||
    refuse 'The SSH key in the secrets is damaged, or has a passphrase.'
  [[ ${variables[PATH]-} != *'$'* ]] || refuse 'Nothing is expanded in the secrets. Write PATH in full.'
  ((sync_only)) || for name in HOWDAH_DATABASE_URL HOWDAH_SECRET_KEY; do
    [[ ${variables[$name]-} ]] || refuse "The secrets lack $name, which a worker needs."
  done
}

## Howdah itself

# Writes the file system of this path to disk. An old sync can only write them all.
flush() { sync -f "$1" 2>/dev/null || sync; }

# download PATH FILE. What the login's start-up files print comes before the marker.
download() {
  local marker=howdah-file-follows line path quote="'" escaped_quote="'\\''"
  path=${1//$quote/"$escaped_quote"}
  bounded ssh -F /dev/null -T -l "$login" -p "$port" -i "$work/ssh_key" -o IdentitiesOnly=yes \
    -o StrictHostKeyChecking=yes -o UserKnownHostsFile="$work/known_hosts" \
    -o GlobalKnownHostsFile=/dev/null -o CheckHostIP=no -o BatchMode=yes \
    -o ConnectTimeout=15 -o ServerAliveInterval=10 -o LogLevel=ERROR \
    "$host" "echo; echo $marker; cat '$path'" 2>"$work/complaint" |
    { while read -r line && [[ $line != "$marker" ]]; do :; done && cat >"$2"; } && return

  case $(<"$work/complaint") in
    *'Host key verification failed'*)
      refuse "The host key of $host is not the one in --host-key, so nothing was taken from it. If the master was replaced, run \"howdah bootstrap\" on the new one."
      ;;
    *'Permission denied ('*)
      refuse "$host refused the SSH key. Add its public half to the authorized_keys of $login."
      ;;
    *'No such file'*) say "$host has no $1. Run there: howdah bootstrap pack" ;;
    *) say "$(tail -n 3 "$work/complaint")" ;;
  esac
  return 1
}

# Sets $release. The checksum is read anew on each try, as the master may be packing just now.
fetch_release() {
  local sum incoming=$PREFIX/incoming
  download "$archive.sha256" "$work/sha256" || return
  sum=$(head -c 64 "$work/sha256")
  [[ $sum =~ ^[0-9a-f]{64}$ ]] || refuse "$archive.sha256 holds no checksum. Run on $host: howdah bootstrap pack"
  [[ -z $sha256 || ${sha256,,} == "$sum" ]] || refuse "The master's archive is $sum, not the one in --sha256."
  release=$PREFIX/releases/${sum:0:16}
  [[ ! -d $release ]] || return 0

  rm -rf "$incoming" && mkdir -p "$incoming/release" "$PREFIX/releases" || return
  download "$archive" "$incoming/archive" || return
  if [[ $(sha256sum <"$incoming/archive") != "$sum "* ]]; then
    say "The archive does not match its checksum." && return 1
  fi
  tar -xzf "$incoming/archive" -C "$incoming/release" || fail "Cannot unpack the archive in $PREFIX."
  version=$("$incoming/release/bin/howdah" --version) ||
    refuse "The archive does not run on this node ($(uname -m)). Pack it on the same kind of processor."
  flush "$incoming" && mv -T "$incoming/release" "$release" || return
  say "Installed Howdah $version in $release."
}

sync_dags() {
  bounded "$release/bin/howdah" sync --from "$source" --to "$dags_to" --owner "$owner" \
    --key-file "$work/ssh_key" --known-hosts "$work/known_hosts" \
    ${excludes[@]+"${excludes[@]}"} ${replace:+--replace} >&2 && return
  (($? != 2)) || refuse 'The DAG folder cannot be synced with these options.'
  return 1
}

## Services

# put MODE FILE: replaces the file with standard input, at once, and only if that changes it.
put() {
  local text
  text=$(cat)
  [[ ! -f $2 || $(stat -c %a:%u "$2") != "$1:0" || $(<"$2") != "$text" ]] || return 0
  (umask 077 && printf '%s\n' "$text" >"$2.new")
  chmod "$1" "$2.new"
  flush "$2.new"
  mv -T "$2.new" "$2"
}

# A line of an EnvironmentFile, in which systemd unescapes these four within double quotes.
assign() {
  local value=$2 special
  for special in \\ \" \$ \`; do value=${value//"$special"/\\"$special"}; done
  printf '%s="%s"\n' "$1" "$value"
}

property() { systemctl show --property "$2" "$1" | cut -d = -f 2-; }

# Prints the worker's unit. An old systemd would warn of settings that it lacks, and it already
# behaves as they ask.
worker_unit() {
  local edits="s/^User=.*/User=$user/; s/^TimeoutStopSec=.*/TimeoutStopSec=$((drain_timeout + 60))/"
  if [[ $(systemctl --version) =~ ^systemd\ ([0-9]+) ]]; then
    ((BASH_REMATCH[1] >= 227)) || edits+='; s/^TasksMax=/#&/'
    ((BASH_REMATCH[1] >= 243)) || edits+='; s/^OOMPolicy=/#&/'
  fi
  sed "$edits" "$release/howdah/bootstrap/howdah-worker.service"
}

# apply UNIT FILE…: has the unit run with these files. The note of what it runs with is written
# last, so a run that was cut short is made good by the next.
apply() {
  local unit=$1 note=$CONFIG/.$1.applied wanted
  shift
  wanted=$({ echo "$release" && cat "$UNITS/$unit" "$@"; } | sha256sum)
  systemctl is-enabled --quiet "$unit" || systemctl enable --quiet "$unit"
  if [[ -f $note && $(<"$note") == "$wanted" ]] && systemctl is-active --quiet "$unit"; then return; fi
  if systemctl is-active --quiet "$unit"; then say "Restarting $unit."; else say "Starting $unit."; fi
  systemctl daemon-reload
  systemctl restart "$unit"
  put 600 "$note" <<<"$wanted"
}

start_sync() {
  put 600 "$CONFIG/ssh_key" <"$work/ssh_key"
  put 644 "$CONFIG/known_hosts" <"$work/known_hosts"
  {
    assign FROM "$source"
    assign TO "$dags_to"
    assign OWNER "$owner"
    assign SYNC_OPTIONS "--interval ${sync_interval}s ${excludes[*]-}"
  } | put 644 "$CONFIG/sync.env"
  put 644 "$UNITS/howdah-sync.service" <"$release/howdah/bootstrap/howdah-sync.service"
  apply howdah-sync.service "$CONFIG"/{ssh_key,known_hosts,sync.env}
}

start_worker() {
  local name before=$SECONDS
  [[ -d $STATE ]] || mkdir -m 700 "$STATE"
  [[ $(stat -c %U:%G "$STATE") == "$owner" ]] || chown -hR "$owner" "$STATE"
  : "${variables[PATH]:=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin}"
  variables[PATH]+=:$PREFIX/current/bin
  variables[HOWDAH_HOME]=$STATE
  variables[HOWDAH_DAGS]=$dags_to
  variables[WORKER_OPTIONS]="--drain-timeout ${drain_timeout}s${queues:+ --queues $queues}${slots:+ --slots $slots}"
  for name in "${!variables[@]}"; do assign "$name" "${variables[$name]}"; done |
    LC_ALL=C sort | put 600 "$CONFIG/worker.env"
  worker_unit | put 644 "$UNITS/howdah-worker.service"
  apply howdah-worker.service "$CONFIG/worker.env"
  # The drain of an earlier worker has a bound of its own.
  deadline=$((deadline + SECONDS - before))
}

await_worker() {
  local unit=howdah-worker.service pid
  while true; do
    pid=$(property "$unit" MainPID)
    if ((pid > 0)); then
      [[ $(journalctl --boot --quiet --output cat "_PID=$pid") != *'Started as worker'* ]] || return 0
      # One that cannot start exits long before this. The journal may have dropped an old line.
      (($(ps -o etimes= -p "$pid" || echo 0) < 120)) || return 0
    fi
    if systemctl is-failed --quiet "$unit" || ((SECONDS >= deadline)); then break; fi
    sleep 0.25
  done
  journalctl --sync 2>/dev/null || sleep 1
  journalctl --boot --quiet --output cat --lines 5 --identifier howdah-worker >&2
  if systemctl is-failed --quiet "$unit"; then refuse 'The worker refused to start.'; fi
  fail "The worker did not start within ${timeout}s. systemd goes on trying."
}

remove_old_releases() {
  local old
  for old in "$PREFIX"/releases/*; do
    # Moved first, since whatever lies in releases/ is taken to be whole.
    [[ $old == "$release" ]] || { mv -T "$old" "$PREFIX/incoming" && rm -rf "$PREFIX/incoming"; }
  done
}

main() {
  local known_hosts='' reason program
  local -A variables=()
  trap finish EXIT
  trap 'exit 1' HUP INT TERM
  read_options ${PRESET[@]+"${PRESET[@]}"} "$@"
  check_options
  ((!check)) || return 0

  PATH+=:/usr/local/bin:/usr/sbin:/sbin
  reason=$(reason_to_skip)
  [[ -z $reason ]] || { say "$reason Nothing to do." && return; }
  if ((EUID != 0)); then
    { [[ -f $0 ]] && sudo -n true; } ||
      refuse 'Run this file as root, or as a user whose sudo needs no password.'
    exec sudo -n bash "$0" "$@"
  fi
  for program in ssh ssh-keygen tar gzip iconv flock ps runuser useradd; do
    command -v "$program" >/dev/null || refuse "This node lacks the program $program."
  done
  [[ -d /run/systemd/system ]] || refuse 'This node does not run systemd.'

  deadline=$((SECONDS + timeout))
  install -d -m 700 /run/howdah-bootstrap
  exec 9</run/howdah-bootstrap
  flock --wait "$timeout" 9 || fail "Another run of this script did not end within ${timeout}s."
  work=/run/howdah-bootstrap/work
  rm -rf "$work" && mkdir "$work"

  retry 'get the secrets' fetch_secrets
  read_secrets
  printf %s "$known_hosts" >"$work/known_hosts"
  retry "fetch Howdah from $host" fetch_release
  rm -rf "$PREFIX/incoming"

  if ! id "$user" &>/dev/null; then
    useradd --system --home-dir "$STATE" --no-create-home --shell /bin/bash "$user"
    say "Created the user $user."
  fi
  owner=$user:$(id -gn "$user") source=ssh://$login@$host:$port$dags
  retry 'sync the DAG folder' sync_dags
  runuser -u "$user" -- test -r "$dags_to/." || refuse "$user cannot reach $dags_to. Choose another --dags-to."

  # Up to here, a failure has left the services of an earlier run as they were.
  mkdir -p "$CONFIG"
  if [[ $(readlink "$PREFIX/current") != "$release" ]]; then
    ln -sfn "$release" "$PREFIX/current.new" && mv -T "$PREFIX/current.new" "$PREFIX/current"
  fi
  start_sync
  if ((sync_only)); then
    # A worker from an earlier run is left alone, and so is the release that it runs.
    [[ -f $UNITS/howdah-worker.service ]] || remove_old_releases
    say "Done: $dags_to follows $host."
  else
    start_worker
    await_worker
    remove_old_releases
    say "Done: the worker is running as $user, and $dags_to follows $host."
  fi
}

main "$@"
