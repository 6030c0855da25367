--TEST--
The CSV import stores the right rows, reads spreadsheets' forms, and refuses what is ambiguous
--SKIPIF--
<?php

require __DIR__ . '/needs-sqlite.inc';
?>
--FILE--
<?php

require __DIR__ . '/examples.inc';

function import(string $orders, string $products = "sku,name,price\nA,Apple,0.5\nB,Bread,2.25\n")
{
    $folder = folder_with(['orders.csv' => $orders, 'products.csv' => $products]);
    $output = run_example('csv-to-sqlite', "$folder/orders.csv", "$folder/products.csv", "$folder/out.sqlite");
    if (!file_exists("$folder/out.sqlite")) {
        echo str_replace("$folder/", '', $output);
        return;
    }
    foreach ((new PDO("sqlite:$folder/out.sqlite"))->query('SELECT * FROM orders', PDO::FETCH_NUM) as $row) {
        echo json_encode($row), "\n";
    }
}

echo run_example('csv-to-sqlite', '3');
$header = "date,customer,sku,quantity\n";
import($header . "2024-01-31,\"Two\nlines, \"\"quoted\"\"\",A,3\n2024-02-29,5\" Disks,B,2\n2024-03-01,\"C:\\\",A,-1");
import("\u{feff}Orders\r\n\r\nSKU; Quantity;Note;Date;Customer\r\n;;;;\r\nB; 4 ;;2024-01-31;Café, Bar\r\n");
import($header . "01/02/2024,Shop,A,1\n");
import($header . "2024-01-31,Shop,A,1.000\n");
import($header . "2024-01-31,Shop,A,1,000\n");
import($header . "2024-01-31,Shop,Z,1\n");
import($header . "2024-01-31,Caf\xe9,A,1\n");
import($header . "2024-01-31,\"Shop,A,1\n2024-01-31,Shop,A,1\n");
// Lines are read in pieces of 2 KB: these end before, at and after a piece's end.
$padded = fn ($bytes) => str_pad("2024-01-31,$bytes,A,1", $bytes - 1) . "\n";
import($header . implode(array_map($padded, [2047, 2048, 2049, 100_000])));
import($header . $padded(3 << 20));
import("date,sku\n");
import($header, "sku,name,price\nA,Apple,1.234\n");
?>
--EXPECTF--
3 orders worth 250.48, checksum %x
serial:   %d ms
parallel: %d ms on 2 workers, with the same result
peak memory: %s
[2,"2024-01-31","Two\nlines, \"quoted\"","Apple",3,150]
[4,"2024-02-29","5\" Disks","Bread",2,450]
[5,"2024-03-01","C:\\","Apple",-1,-50]
[5,"2024-01-31","Caf\u00e9, Bar","Bread",4,900]
orders.csv, line 2: the date '01/02/2024' is not a day written as YYYY-MM-DD [status 1]
orders.csv, line 2: the quantity '1.000' is not a whole number of up to 6 digits [status 1]
orders.csv, line 2: 5 fields, but the header has 4 [status 1]
orders.csv, line 2: no product has the SKU 'Z' [status 1]
orders.csv, line 2: the text is not UTF-8; save the file as UTF-8 [status 1]
orders.csv, line 2: a quote is not closed within 1 MB [status 1]
[2,"2024-01-31","2047","Apple",1,50]
[3,"2024-01-31","2048","Apple",1,50]
[4,"2024-01-31","2049","Apple",1,50]
[5,"2024-01-31","100000","Apple",1,50]
orders.csv, line 2: the line is longer than 1 MB [status 1]
orders.csv, line 1: expected a header with the columns date, customer, sku, quantity [status 1]
products.csv, line 2: the price '1.234' is not like 1234.50 [status 1]
