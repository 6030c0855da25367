--TEST--
The CSV import's memory does not grow with the file
--SKIPIF--
<?php

require __DIR__ . '/needs-sqlite.inc';
?>
--FILE--
<?php

require __DIR__ . '/examples.inc';

function peak_kilobytes(int $batches)
{
    // Each row is wide, so that keeping the file anywhere would show: a batch is 0.2 MB.
    $row = '2024-01-31,' . str_repeat('x', 200) . ",A,1\n";
    $folder = folder_with([
        'orders.csv' => "date,customer,sku,quantity\n" . str_repeat($row, $batches * 1000),
        'products.csv' => "sku,name,price\nA,Apple,1\n",
    ]);
    $output = run_example('csv-to-sqlite', "$folder/orders.csv", "$folder/products.csv");
    echo $output;
    preg_match_all('/(\d+) KB/', $output, $peaks);
    return array_sum($peaks[1]);
}

$small = peak_kilobytes(12);
$growth = peak_kilobytes(48) - $small;
echo $growth < 2048 ? "7 MB more input, and the same memory\n" : "grew by $growth KB\n";
?>
--EXPECTF--
12000 orders worth 12000.00, checksum %x
serial:   %d ms
parallel: %d ms on %d workers, with the same result
peak memory: %d KB in this script, %d KB in a worker, %d KB of queued batches
48000 orders worth 48000.00, checksum %x
serial:   %d ms
parallel: %d ms on %d workers, with the same result
peak memory: %d KB in this script, %d KB in a worker, %d KB of queued batches
7 MB more input, and the same memory
