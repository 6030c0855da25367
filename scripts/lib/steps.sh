# shellcheck shell=bash
# Counting results, for the scripts that end with "N passed, N failed".

passed=0
failed=0
skipped=0

# check NAME COMMAND...: one result. The command runs in a subshell and stops at its first error.
check() {
    local name=$1 started=$SECONDS status
    shift
    set +e
    (
        set -e
        "$@"
    )
    status=$?
    set -e
    if [ "$status" = 0 ]; then
        passed=$((passed + 1))
        echo "ok $name ($((SECONDS - started)) s)"
    else
        failed=$((failed + 1))
        echo "not ok $name ($((SECONDS - started)) s)"
    fi
}

# Prints the totals, and fails unless something passed and nothing failed.
summarize() {
    local line="$passed passed, $failed failed"
    [ "$skipped" = 0 ] || line+=", $skipped skipped"
    echo "$line"
    [ "$failed" = 0 ] && [ "$passed" != 0 ]
}
