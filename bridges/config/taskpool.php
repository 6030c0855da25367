<?php

declare(strict_types=1);

return [
    // Where `php artisan taskpool:serve` listens, and where the application connects: unix:///path/to.sock, or
    // redis://host?queue=NAME. Without an address, each request or command starts workers of its own.
    'address' => env('TASKPOOL_ADDRESS'),

    // For Redis only: 32 bytes or more, with which tasks and results are signed.
    'secret' => env('TASKPOOL_SECRET'),

    // The most tasks that run at once. Each worker has its own database connections.
    'workers' => (int) env('TASKPOOL_WORKERS', 8),

    // Further arguments of TaskPool\Pool, such as 'maxWorkerMemory' => 256 << 20.
    'options' => [],

    // Services that a worker makes once and never resets, such as clients that hold a connection.
    'keep' => ['redis'],
];
