<?php

declare(strict_types=1);

namespace Example;

/** One connection to the SQLite file of orders. */
final class OrderDatabase
{
    private const COLUMNS = 'line INTEGER PRIMARY KEY, day TEXT, customer TEXT, product TEXT, quantity INT, cents INT';

    private readonly \PDO $connection;
    private readonly \PDOStatement $stage;

    public function __construct(string $path)
    {
        $this->connection = new \PDO("sqlite:$path");
        // The file is a scratch copy until the import has succeeded.
        $this->connection->exec('PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY');
        $this->connection->exec('CREATE TABLE IF NOT EXISTS orders (' . self::COLUMNS . ')');
        $this->connection->exec('CREATE TEMP TABLE staged (' . self::COLUMNS . ')');
        $this->stage = $this->connection->prepare('INSERT INTO staged VALUES (?, ?, ?, ?, ?, ?)');
    }

    /** SQLite has one writer at a time, so rows gather in a private table and the file is locked only for the copy. */
    public function insert(array $rows): void
    {
        $this->connection->beginTransaction();
        foreach ($rows as $row) {
            $this->stage->execute($row);
        }
        $this->connection->commit();
        $this->connection->exec('INSERT INTO orders SELECT * FROM staged; DELETE FROM staged');
    }

    /** @return array{orders: int, cents: int, checksum: string} */
    public function summary(): array
    {
        $orders = $cents = 0;
        $checksum = hash_init('xxh64');
        foreach ($this->connection->query('SELECT * FROM orders ORDER BY line', \PDO::FETCH_ASSOC) as $row) {
            $orders++;
            $cents += $row['cents'];
            hash_update($checksum, serialize(array_slice($row, 1)));
        }
        return ['orders' => $orders, 'cents' => $cents, 'checksum' => hash_final($checksum)];
    }
}
