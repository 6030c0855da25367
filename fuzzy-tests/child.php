<?php

// child.php REPEAT FILE...: runs generated programs for lib/Batch.php, which reads the marks.

declare(strict_types=1);

foreach (glob(__DIR__ . '/support/*.inc') as $file) {
    require $file;
}
foreach (array_slice($argv, 2) as $file) {
    for ($round = 0; $round < (int) $argv[1]; $round++) {
        echo "\x1e";
        require $file;
    }
}
echo "\x1e";
