<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

spl_autoload_register(static function (string $class): void {
    require __DIR__ . '/lib/' . substr($class, strlen(__NAMESPACE__) + 1) . '.php';
});

try {
    $options = new Options(array_slice($argv, 1));
} catch (\InvalidArgumentException $error) {
    fwrite(STDERR, $error->getMessage() . "\n");
    exit(2);
}
if ($options->help) {
    exit(Options::USAGE . "\n");
}
exit((new Campaign($options))->run() ? 0 : 1);
