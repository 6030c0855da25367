<?php

// The rules of the two input files, and made-up files that follow them.

declare(strict_types=1);

namespace Example;

/** @return array<string, array{string, int}> Name and price in cents, by SKU. */
function read_products(CsvFile $file): array
{
    $products = [];
    foreach ($file->records() as $line => $record) {
        ['sku' => $sku, 'name' => $name, 'price' => $price] = $file->fields($line, $record);
        if (!preg_match('/^(\d{1,7})(?:[.,](\d\d?))?$/', $price, $parts)) {
            throw $file->error($line, "the price '$price' is not like 1234.50");
        }
        if (isset($products[$sku])) {
            throw $file->error($line, "the SKU '$sku' is listed twice");
        }
        $products[$sku] = [$name, (int) ($parts[1] . str_pad($parts[2] ?? '', 2, '0'))];
    }
    return $products;
}

/** @return list<int|string> A row of the orders table. */
function price_order(CsvFile $file, int $line, string $record, array $products): array
{
    ['date' => $date, 'customer' => $customer, 'sku' => $sku, 'quantity' => $quantity] = $file->fields($line, $record);
    if (!preg_match('/^(\d{4})-(\d\d)-(\d\d)$/', $date, $at) || !checkdate((int) $at[2], (int) $at[3], (int) $at[1])) {
        throw $file->error($line, "the date '$date' is not a day written as YYYY-MM-DD");
    }
    if (!preg_match('/^-?\d{1,6}$/', $quantity)) {
        throw $file->error($line, "the quantity '$quantity' is not a whole number of up to 6 digits");
    }
    [$name, $cents] = $products[$sku] ?? throw $file->error($line, "no product has the SKU '$sku'");
    return [$line, $date, $customer, $name, (int) $quantity, (int) $quantity * $cents];
}

function write_samples(string $ordersPath, string $productsPath, int $orderCount): void
{
    $productCount = 5000;
    $products = fopen($productsPath, 'w');
    fwrite($products, "sku,name,price\n");
    for ($i = 0; $i < $productCount; $i++) {
        fprintf($products, "P%d,Product %d,%d.%02d\n", $i, $i, $i % 90, $i % 100);
    }
    $orders = fopen($ordersPath, 'w');
    fwrite($orders, "date,customer,sku,quantity\n");
    for ($i = 0; $i < $orderCount; $i++) {
        $date = gmdate('Y-m-d', 1_700_000_000 + $i * 60);
        fprintf($orders, "%s,\"Shop %d, Main Street\",P%d,%d\n", $date, $i % 997, $i * 31 % $productCount, $i % 9 + 1);
    }
}
