# shellcheck shell=bash
# use_extension: brings the extension up to date for $FLAVOR or $PHP_CONFIG, in the cache, and sets $build,
# $php_binary, $php_options and the $launcher to put before them. The caller sets $root.

# shellcheck source=scripts/lib/common.sh
. "${root:?}/scripts/lib/common.sh"

flavor=${FLAVOR:-release}
# shellcheck disable=SC2034 # for the caller
php_binary='' php_options=() launcher=()

extension_is_stale() {
    [ ! -f "$build/ready" ] || [ "$php_config" -nt "$build/ready" ] ||
        [ -n "$(find "$root"/{src,config.m4,scripts/lib} -newer "$build/ready" -print -quit)" ]
}

use_extension() {
    php_config=$(php_prefix "$flavor")/php-config
    if [ -n "${PHP_CONFIG:-}" ]; then
        php_config=$(command -v "$PHP_CONFIG") || die "PHP_CONFIG names $PHP_CONFIG, which is not a program"
        [[ $php_config = /* ]] || php_config=$PWD/$php_config
    elif [ ! -e "$php_config" ] || [ "$flavor" = next ]; then
        "$root/scripts/lib/build-php" "$flavor"
    fi
    build=$(cksum <<<"$root $php_config")
    build=$cache/extension/$flavor${PORTABLE:+-portable}-${build%% *}
    if extension_is_stale; then
        "$root/scripts/lib/build-extension" "$flavor" "$php_config" "$build"
    fi
    # shellcheck source=/dev/null
    . "$build/ready"
    case $flavor in
        asan)
            export USE_ZEND_ALLOC=0 USE_TRACKED_ALLOC=1 ZEND_DONT_UNLOAD_MODULES=1
            # Only a debug PHP collects cycles at its end, and reports what is left of its heap. Native leaks still show.
            php_options+=(-d report_memleaks=0)
            export UBSAN_OPTIONS=${UBSAN_OPTIONS:-halt_on_error=1:print_stacktrace=1}
            export LSAN_OPTIONS=${LSAN_OPTIONS:-suppressions=$root/tests/sanitizers/leaks.txt:print_suppressions=0}
            ;;
        tsan)
            use_tsan_launcher
            # Some tests crash a worker process and expect to hear of the signal, and all wait for their workers to
            # exit. The sanitizer's guess at a thread-local block's size can be so wrong that it runs out of memory.
            TSAN_OPTIONS=die_after_fork=0:handle_segv=0:atexit_sleep_ms=0:intercept_tls_get_addr=0:${TSAN_OPTIONS:-}
            export TSAN_OPTIONS=suppressions=$root/tests/sanitizers/races.txt:$TSAN_OPTIONS
            ;;
    esac
}
