<?php

// PHPStan finds the frameworks' classes in the applications that the tests run in.
foreach (['laravel-12', 'symfony-7'] as $name) {
    $folder = exec(escapeshellarg(__DIR__ . '/../../scripts/lib/install-application') . " $name");
    require $folder . '/vendor/autoload.php';
}
