# shellcheck shell=bash
# run_steps [NAME…]: runs those entries of $steps, or all. An entry is a name and a command that ends by printing
# "N passed, N failed". It goes on after a failure. The caller is at the top of the checkout.

# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/steps.sh
. scripts/lib/steps.sh

# Room for building a PHP first.
step_time_limit=40m

# The scripts install their own tools. Without these, tests would be skipped.
install_test_packages() (
    # While this policy exists, installing a server does not start it.
    policy=/usr/sbin/policy-rc.d
    if [ ! -e "$policy" ]; then
        trap 'as_root rm -f "$policy"' EXIT
        printf '#!/bin/sh\nexit 101\n' | as_root install /dev/stdin "$policy"
    fi
    need_packages ccache composer php-parser php-twig php-league-commonmark phpunit php8.2-fpm redis-server \
        prometheus golang-go
    # One test loads Xdebug by its path. Left enabled, it would slow every other use of this system's PHP.
    if ! is_installed php-xdebug; then
        need_packages php-xdebug
        as_root phpdismod xdebug
    fi
    scripts/lib/install-libraries
)

# Adds the step's last line to the totals. One that fails without counting a failure counts as one.
run_step() {
    local name=$1 command=$2 started=$SECONDS status=0 counts=(0 0) verdict=ok
    echo "== $name: $command"
    timeout -k 10 "$step_time_limit" bash -c "$command" </dev/null 2>&1 | tee "$log" || status=$?
    if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed ]]; then
        counts=("${BASH_REMATCH[@]:1}")
    fi
    if [ "$status" = "$unavailable" ]; then
        verdict=skipped
        skipped=$((skipped + 1))
    elif [ "$status" != 0 ] || [ "${counts[0]}" = 0 ] || [ "${counts[1]}" != 0 ]; then
        verdict=FAILED
        failed=$((failed + (counts[1] ? counts[1] : 1)))
    fi
    passed=$((passed + counts[0]))
    report+=("$(printf '%-20s %-7s %5d s' "$name" "$verdict" $((SECONDS - started)))")
    printf '== %s\n\n' "${report[-1]}"
}

# shellcheck disable=SC2154 # the caller sets $steps
run_steps() {
    local name step command
    for name in "$@"; do
        [[ " ${steps[*]%% *} " = *" $name "* ]] || die "unknown step '$name'; the steps are: ${steps[*]%% *}"
    done
    unset FLAVOR BACKEND OPCACHE PORTABLE PHP_CONFIG
    log=$(mktemp)
    trap 'rm -f "$log"' EXIT
    report=()
    if ! install_test_packages; then
        report+=('the packages that tests need could not be installed')
        failed=1
    fi
    for step in "${steps[@]}"; do
        read -r name command <<<"$step"
        if [ $# = 0 ] || [[ " $* " = *" $name "* ]]; then
            run_step "$name" "$command"
        fi
    done
    printf '%s\n' "${report[@]}" "$SECONDS s in all"
    summarize
}
