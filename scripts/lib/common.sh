# shellcheck shell=bash
# Shared by the scripts: where things are, and how to get system packages. Progress goes to stderr only.

cache=${TASKPOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/taskpool}
# shellcheck disable=SC2034 # for the caller
debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg
# The exit status of a script whose PHP cannot be downloaded today.
# shellcheck disable=SC2034 # for the caller
unavailable=75

say() {
    printf 'taskpool: %s\n' "$*" >&2
}

die() {
    say "$*"
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    local package missing=()
    command -v dpkg-query >/dev/null || return 0
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "installing ${missing[*]}"
    mkdir -p "$cache"
    as_root apt-get update >"$cache/apt.log" 2>&1 </dev/null || say "apt-get update failed; trying the lists at hand"
    logged "$cache/apt.log" as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "${missing[@]}"
}

debian_release() {
    sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# debian_mirror [-security]: the address from which this system gets Debian's packages, or its security updates.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands these fields itself
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' 'Created-By: Packages' |
        awk -v release="$(debian_release)${1:-}" '$2 == release && !seen++ { print $1 }'
}

# use_private_apt FOLDER: reads source lines, and sets $apt to the options with which apt uses only those, keeps its
# files in that folder, and takes nothing for installed.
use_private_apt() {
    mkdir -p "$1"/{sources,lists/partial,archives/partial}
    cat >"$1/sources/private.list"
    # shellcheck disable=SC2034 # for the caller
    apt=(-o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$1/sources" -o "Dir::State::lists=$1/lists"
        -o Dir::State::status=/dev/null -o "Dir::Cache=$1" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true
        -o Acquire::Check-Valid-Until=false -o Acquire::Languages=none)
}

# logged LOG COMMAND...: runs a noisy step, and shows the end of its output only if it fails.
logged() {
    local log=$1
    shift
    "$@" >>"$log" 2>&1 </dev/null && return 0
    tail -n 40 "$log" >&2
    die "failed: $* (the whole output is in $log)"
}

# Holds a lock until the calling script ends, so that parallel runs build once.
lock() {
    mkdir -p "$cache"
    exec 9>"$cache/$1.lock"
    flock 9
}

# php_series FLAVOR: the version of PHP that the flavor has.
php_series() {
    case $1 in
        release | debug | asan | tsan) echo 8.4 ;;
        oldest) echo 8.2 ;;
        nts) echo debian ;;
        latest) echo 8.5 ;;
        next) echo 8.6 ;;
        *) die "unknown FLAVOR '$1': use release, debug, asan, tsan, oldest, nts, latest or next" ;;
    esac
}

# php_prefix FLAVOR: where its PHP is. The name has the version, so that a flavor that moves on gets a new PHP.
php_prefix() {
    local series
    series=$(php_series "$1") && echo "$cache/php-$1-$series"
}

sanitizer_flags() {
    case $1 in
        asan) echo '-fsanitize=address,undefined -fno-omit-frame-pointer' ;;
        tsan) echo '-fsanitize=thread' ;;
    esac
}

# Sets $launcher. ThreadSanitizer cannot start in the widest address randomization of newer kernels.
use_tsan_launcher() {
    # shellcheck disable=SC2034 # for the caller
    ! setarch -R true 2>/dev/null || launcher=(setarch -R)
}

# use_ccache FOLDER: where ccache is installed, lets builds in different such folders share their objects.
use_ccache() {
    [ ! -d /usr/lib/ccache ] ||
        export PATH=/usr/lib/ccache:$PATH CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$1 CCACHE_NOHASHDIR=1 CCACHE_MAXSIZE=1G
}

# Removes the build folders in this one whose checkout is gone. Each has a link to its checkout's config.m4.
prune_builds() {
    local link
    for link in "$1"/*/config.m4; do
        [ ! -L "$link" ] || [ -e "$link" ] || rm -rf "${link%/*}"
    done
}
