<?php

// child.php REPEAT SECONDS FILE...: runs generated programs for lib/Batch.php, which reads the marks.

declare(strict_types=1);

foreach (glob(__DIR__ . '/support/*.inc') as $file) {
    require $file;
}
foreach (array_slice($argv, 3) as $file) {
    for ($round = 0; $round < (int) $argv[1]; $round++) {
        // A hung case must end even if the watchdog has been killed.
        function_exists('pcntl_alarm') && pcntl_alarm((int) $argv[2]);
        echo "\x1e";
        require $file;
    }
}
echo "\x1e";
