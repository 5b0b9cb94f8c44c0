#!/bin/bash
# old-root.sh PREFIX ROOT, on a host: makes a root of CentOS 7's glibc, with the programs of the
# conda environment PREFIX, which are built for it. It has no libstdc++ and no Node.js.
# OTHER_BASH, if set, takes the place of that environment's Bash.
set -eu
prefix=$1 root=$2
sysroot=$prefix/x86_64-conda-linux-gnu/sysroot

mkdir -p "$root"/{usr/{bin,lib,lib64,local/bin},etc,dev,proc,opt,srv,root} "$root$prefix"
install -d -m 1777 "$root/tmp" "$root/var/tmp"
cd "$root"
ln -s usr/bin usr/lib usr/lib64 .
cp -a "$sysroot"/lib64/*.so* usr/lib64/
cp "$sysroot"/sbin/ldconfig "$sysroot"/usr/bin/{getconf,getent} usr/bin/
cp "$sysroot/etc/nsswitch.conf" etc/
ln -s "$prefix"/bin/* usr/bin/
ln -s bash usr/bin/sh
[ -z "${OTHER_BASH-}" ] || cp --remove-destination "$OTHER_BASH" usr/bin/bash

# Kerberos, as the system's. Distributions give conda's libcom_err.so.3 the number 2.
cp -a "$prefix"/lib/lib{gssapi_krb5,krb5,krb5support,k5crypto,com_err,crypto}.so.* usr/lib64/
ln -s ../lib64/libcom_err.so.3 usr/lib/libcom_err.so.2

echo 'root:x:0:0::/root:/bin/bash' >etc/passwd
echo 'root:x:0:' >etc/group
echo '127.0.0.1 localhost' >etc/hosts
echo 'nameserver 127.0.0.1' >etc/resolv.conf
touch etc/ld.so.conf

# nsswitch.conf names sss. This module stands in for sssd's, and knows one user.
gcc -shared -fPIC -B "$sysroot/usr/lib64" --sysroot "$sysroot" -nostdlib -Wl,--no-as-needed \
  -Wl,-soname,libnss_sss.so.2 -o usr/lib64/libnss_sss.so.2 -x c - -x none \
  usr/lib64/lib{pthread.so.0,dl.so.2,c.so.6} <<'C'
#include <nss.h>
#include <pwd.h>
#include <string.h>
enum nss_status _nss_sss_getpwuid_r(uid_t uid, struct passwd *user, char *text, size_t size, int *error) {
  if (uid != 5000) return NSS_STATUS_NOTFOUND;
  *user = (struct passwd){ strncpy(text, "ann", size), "x", 5000, 5000, "", "/srv", "/bin/bash" };
  return NSS_STATUS_SUCCESS;
}
C

mount --bind "$prefix" ".$prefix"
mount --rbind /dev dev
mount -t proc proc proc
chroot . /usr/bin/ldconfig
