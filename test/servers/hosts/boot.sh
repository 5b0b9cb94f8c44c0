#!/bin/bash
# The first process of a host, in namespaces of its own. It makes a root that starts as a copy of
# the machine's and keeps every write in memory. FOLDER is where to build it; SHARED are the
# machine's paths to show read-only, and HIDDEN the paths to leave out, a line each.
# OTHER_BASH, if not empty, takes the place of the machine's Bash.
set -eu
[ $$ = 1 ] || { echo 'This must be the first process of a new pid namespace.' >&2 && exit 1; }
read -r machine_pid _ </proc/self/stat

mount -t tmpfs disk "$FOLDER"
cd "$FOLDER"
mkdir changes work root
mount -t overlay root -o lowerdir=/,upperdir=changes,workdir=work root
cd root

for path in tmp var/tmp; do mount -t tmpfs -o mode=1777 tmp "$path"; done
for path in run dev; do mount -t tmpfs -o mode=755 "$path" "$path"; done
for device in null zero full random urandom tty; do cp -a "/dev/$device" dev/; done
mkdir dev/pts
mkdir -m 1777 dev/shm
mount -t devpts -o newinstance,ptmxmode=666 pts dev/pts
ln -s pts/ptmx /proc/self/fd dev/
ln -s fd/0 dev/stdin && ln -s fd/1 dev/stdout && ln -s fd/2 dev/stderr
mount -t proc proc proc
# The kernel's settings are the machine's, so a host may only read them.
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sys sys
mount -t cgroup2 cgroup sys/fs/cgroup

while read -r path; do
  [ -n "$path" ] || continue
  if [ -d "$path" ]; then mkdir -p ".$path"; elif [ ! -e ".$path" ]; then install -D /dev/null ".$path"; fi
  mount --bind -o ro "$path" ".$path"
done <<<"$SHARED"
[ -z "$OTHER_BASH" ] || cp --remove-destination "$OTHER_BASH" ".$(readlink -f /bin/bash)"

mkdir .machine
pivot_root . .machine
umount --lazy /.machine
rmdir /.machine

while read -r path; do
  if [ -d "$path" ]; then mount -t tmpfs -o ro hidden "$path"; else rm -f "$path"; fi
done <<<"$HIDDEN"
rm -f /etc/hosts /etc/hostname /etc/resolv.conf
echo "$NAME" >/etc/hostname
hostname "$NAME"
ip link set lo up

if [ "$INIT" = systemd ]; then
  # It starts none of the machine's services, and may not touch the machine's kernel or clock.
  rm -rf /etc/systemd/system/* /lib/systemd/system/*.{wants,requires} /lib/systemd/system-generators
  rm -f /etc/fstab /etc/machine-id
  touch /etc/machine-id
  mkdir /etc/systemd/system/multi-user.target.wants
  ln -s /lib/systemd/system/systemd-journald.service /etc/systemd/system/multi-user.target.wants/
  ln -s /dev/null /etc/systemd/system/systemd-journald-audit.socket
  echo "$machine_pid"
  exec setpriv --bounding-set=-sys_module,-sys_time,-sys_boot,-sys_rawio,-syslog,-audit_control \
    env -i container=test /lib/systemd/systemd --unit=multi-user.target &>/dev/null
fi

echo "$machine_pid"
# As it waits, Bash reaps the host's orphans.
sleep infinity &
wait
