#!/usr/bin/env bash
# usage: .ci/matrix.sh [NAME...], as root
# Runs ./dev demo and all tests on a copy of the checkout, as an ordinary user in a chroot of each distribution. The
# chroots and their compiler caches stay in /var/tmp/wick-matrix. Nothing stays mounted, so `rm -r` is safe there.
set -euo pipefail
cd "$(dirname "$0")/.."

matrix_directory=/var/tmp/wick-matrix
# Each has its Debian suite, its compiler, and any packages that the compiler needs.
declare -A configurations=(
    [debian-12]="bookworm g++"
    [debian-13]="trixie g++"
    [debian-sid]="sid g++"
    [debian-sid-clang]="sid clang++-23 clang-23 libclang-rt-23-dev"
)

create_root() {
    local root=$1 suite=$2
    [[ ! -e $root/home/wick ]] || return 0
    rm -rf "$root"
    mkdir -p "$root"
    debootstrap --variant=minbase "$suite" "$root"
    # A package must not start its service.
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
    chroot "$root" useradd --create-home wick
}

copy_checkout() {
    local root=$1 directory=$2
    rm -rf "${root:?}$directory"
    mkdir -p "$root$directory"
    { git -c safe.directory="$PWD" ls-files -z --cached --others --exclude-standard; printf 'node_modules\0'; } |
        tar --create --dereference --ignore-failed-read --null --files-from=- |
        tar --extract --directory="$root$directory"
    touch "$root$directory/node_modules/.package-lock.json"
    chroot "$root" chown -R wick: "$directory"
}

# With pivot_root, since the kernel denies user namespaces inside a plain chroot and some tests create them.
run_in_root() {
    local root=$1
    cp --dereference --remove-destination /etc/resolv.conf /etc/hosts "$root/etc"
    apt-config dump Acquire::http Acquire::Check-Valid-Until Acquire::Check-Date >"$root/etc/apt/apt.conf.d/99host"
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --mount bash -ec 'mount --bind "$0" "$0"; cd "$0"
        for directory in proc sys dev; do mount --rbind "/$directory" "$directory"; done
        pivot_root . mnt; umount --lazy /mnt
        exec env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive "$@"' "$root" "${@:2}"
}

run_configuration() {
    local name=$1 suite compiler packages
    read -r suite compiler packages <<<"${configurations[$name]}"
    local root=$matrix_directory/$suite directory=/home/wick/$name
    create_root "$root" "$suite"
    copy_checkout "$root" "$directory"
    run_in_root "$root" bash -ec "apt-get update -qq; apt-get dist-upgrade -qq
        apt-get install -qq --no-install-recommends $packages; $directory/dev setup"
    run_in_root "$root" setpriv --reuid=wick --regid=wick --clear-groups \
        env HOME=/home/wick CXX="$compiler" bash -ec "$directory/dev demo; $directory/dev test ."
}

mapfile -t all_names < <(printf '%s\n' "${!configurations[@]}" | sort)
(($#)) || set -- "${all_names[@]}"
for name in "$@"; do
    [[ -v configurations[$name] ]] || { echo "NAME must be one of ${all_names[*]}, got '$name'" >&2; exit 2; }
done

results=()
for name in "$@"; do
    echo "== $name"
    # Not in a condition, where the shell would ignore errors inside the function.
    set +e
    (set -e; run_configuration "$name")
    status=$?
    set -e
    if ((status == 0)); then results+=("$name: passed"); else results+=("$name: FAILED"); fi
done
printf '%s\n' "${results[@]}"
[[ ${results[*]} != *FAILED* ]]
