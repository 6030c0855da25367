<?php

require __DIR__ . '/../support/helpers.inc';

/** Prints the claim, and what was seen if it does not hold. */
function check(string $claim, bool $holds, mixed $seen = null)
{
    echo $claim, $holds ? '' : ' FAILED: ' . print_r($seen, true), "\n";
}

/** The samples of prometheus(), by name and labels, without the common prefix. */
function samples()
{
    preg_match_all('/^taskpool_(.*) (\S+)$/m', TaskPool\prometheus(), $lines);
    return array_map(fn ($value) => +$value, array_combine($lines[1], $lines[2]));
}

function read_log(string $path)
{
    return array_map(fn ($line) => json_decode($line, true, flags: JSON_THROW_ON_ERROR), file($path));
}

function awkward_labels()
{
    return ['', "quote\" slash\\ line\n", "nul\0 tab\t return\r", "bad\xff\xc3", '%s%n', 'é€', '} 1'];
}
