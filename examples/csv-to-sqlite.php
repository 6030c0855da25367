<?php

// Streams a CSV file of orders into SQLite in constant memory. The workers price each order from one Shared table of
// products, and each writes through its own Local connection.
// Usage: scripts/php examples/csv-to-sqlite.php [ORDERS]    (default: 200000 made-up orders)
//        scripts/php examples/csv-to-sqlite.php ORDERS.csv PRODUCTS.csv [NEW.sqlite]
// Orders have the columns date, customer, sku and quantity; products have sku, name and price.

declare(strict_types=1);

namespace Example;

use TaskPool\Local;
use TaskPool\Pool;
use TaskPool\Shared;

use function TaskPool\memory;

require __DIR__ . '/support/common.php';
require __DIR__ . '/csv/CsvFile.php';
require __DIR__ . '/csv/OrderDatabase.php';
require __DIR__ . '/csv/orders.php';

/** @return \Generator<array<int, string>> Enough records at a time to be worth a transaction. */
function batches(CsvFile $orders): \Generator
{
    $batch = [];
    foreach ($orders->records() as $line => $record) {
        $batch[$line] = $record;
        if (count($batch) === 1000) {
            yield $batch;
            $batch = [];
        }
    }
    yield $batch;
}

/** The task: prices a batch and stores it. */
function importer(CsvFile $orders, Shared $products, string $databasePath): \Closure
{
    $database = new Local(static fn (): OrderDatabase => new OrderDatabase($databasePath));
    return static function (array $batch) use ($orders, $products, $database): void {
        $rows = [];
        foreach ($batch as $line => $record) {
            $rows[] = price_order($orders, $line, $record, $products->get());
        }
        $database->get()->insert($rows);
    };
}

extension_loaded('pdo_sqlite') || fail('This example needs the pdo_sqlite extension');
[, $ordersPath, $productsPath, $outputPath] = $argv + [1 => '200000', null, null];
if ($outputPath !== null && file_exists($outputPath)) {
    fail("$outputPath exists already");
}

$scratch = sys_get_temp_dir() . '/orders-' . bin2hex(random_bytes(8));
mkdir($scratch, 0700);
register_shutdown_function(static function () use ($scratch): void {
    array_map(unlink(...), glob("$scratch/*"));
    rmdir($scratch);
});
if ($productsPath === null) {
    ctype_digit($ordersPath) || fail('Give a number of orders, or both ORDERS.csv and PRODUCTS.csv');
    write_samples("$scratch/orders.csv", "$scratch/products.csv", (int) $ordersPath);
    [$ordersPath, $productsPath] = ["$scratch/orders.csv", "$scratch/products.csv"];
}

try {
    $orders = new CsvFile($ordersPath, ['date', 'customer', 'sku', 'quantity']);
    $products = new Shared(read_products(new CsvFile($productsPath, ['sku', 'name', 'price'])));

    [, $serialTime] = timed(function () use ($orders, $products, $scratch): void {
        $import = importer($orders, $products, "$scratch/serial.sqlite");
        foreach (batches($orders) as $batch) {
            $import($batch);
        }
    });

    // Further workers gain less and less, as they wait for SQLite's one writer.
    $pool = new Pool(workers: 2);
    $import = importer($orders, $products, "$scratch/parallel.sqlite");
    // stream() reads only a little ahead of the workers, which is what keeps the memory constant.
    [, $parallelTime] = timed(fn (): int => iterator_count($pool->stream($import, batches($orders), batchSize: 1)));
} catch (\UnexpectedValueException $error) {
    fail($error->getMessage());
}
$workerPeak = max($pool->broadcast(static fn (): int => memory_get_peak_usage()));
$pool->close();

$summary = (new OrderDatabase("$scratch/parallel.sqlite"))->summary();
printf("%d orders worth %.2f, checksum %s\n", $summary['orders'], $summary['cents'] / 100, $summary['checksum']);
report($summary === (new OrderDatabase("$scratch/serial.sqlite"))->summary(), $serialTime, $parallelTime, $pool);
$peaks = [memory_get_peak_usage() >> 10, $workerPeak >> 10, memory()['arguments']->max >> 10];
printf("peak memory: %d KB in this script, %d KB in a worker, %d KB of queued batches\n", ...$peaks);
if ($outputPath !== null) {
    rename("$scratch/parallel.sqlite", $outputPath) || fail("Cannot write $outputPath");
}
