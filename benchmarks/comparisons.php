<?php

/** What is measured, against what, and the ratio (theirs over ours) that we aim for. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

$map = fn (string $title, string $kind, float $target, ?string $condition = null): Comparison
    => new Comparison($title, "taskpool:map:$kind", ['array_map' => ["serial:map:$kind", $target]], 's', $condition);

$transfer = function (string $title, string $payload, array $targets): Comparison {
    $suites = ['ext-parallel' => 'parallel', 'Swoole' => 'swoole', 'serialize' => 'serial'];
    foreach ($targets as $name => $target) {
        $targets[$name] = ["$suites[$name]:there_and_back:$payload", $target];
    }
    return new Comparison("$title there and back", "taskpool:there_and_back:$payload", $targets);
};

$fromWorker = fn (string $title, string $to): Comparison => new Comparison(
    $title,
    "taskpool:channel_from_worker:$to:processes",
    ['threads' => ["taskpool:channel_from_worker:$to", 1 / 2]],
);

$crowded = function (string $name, ?string $condition): array {
    $where = $condition ? ", $condition" : '';
    $fewer = fn (string $work): array => ['1 worker' => ["$work:1", 0.7], '2 workers' => ["$work:2", 0.7]];
    return [
        "$name-map" => new Comparison(
            "16 workers$where: map of small items",
            'taskpool:map:small:16',
            $fewer('taskpool:map:small'),
            's',
            $condition,
        ),
        "$name-pipelined" => new Comparison(
            "16 workers$where: empty tasks pipelined",
            'taskpool:pipelined:16',
            $fewer('taskpool:pipelined'),
            's',
            $condition,
        ),
        "$name-round-trip" => new Comparison(
            "16 workers$where: round trip",
            'taskpool:round_trip:16',
            ['ext-parallel' => ['parallel:round_trip', 1]],
            's',
            $condition,
        ),
    ];
};

$tenfold = fn (string $title, string $function, int $count, string $unit = 's'): Comparison => new Comparison(
    sprintf($title, number_format(10 * $count)),
    "scaling:$function:" . 10 * $count,
    ['of ' . number_format($count) . ':' => ["scaling:$function:$count", 1 / 1.2]],
    $unit,
);

return [
    'round-trip' => new Comparison('Empty task, submit then await', 'taskpool:round_trip', [
        'ext-parallel' => ['parallel:round_trip', 16],
        'a byte over pipes' => ['serial:pipe_round_trip', null],
    ]),
    'pipelined' => new Comparison('Empty tasks pipelined, 2 workers', 'taskpool:pipelined', [
        'ext-parallel' => ['parallel:pipelined', 8],
    ]),
    'map-trivial' => $map('map of a trivial function, 1,000,000 ints', 'trivial', 2),
    'map-small' => $map('map of 20,000 items of about 10 µs', 'small', 1.8),
    'map-uneven' => $map('map of very uneven items, JIT on', 'uneven', 1.9, 'jit'),
    'rows' => $transfer('10,000 rows', 'rows:10000', ['ext-parallel' => 8, 'Swoole' => 1, 'serialize' => 6]),
    'rows-first' => new Comparison('10,000 rows there and back, the first time', 'taskpool:first_time:rows:10000', [
        'ext-parallel' => ['parallel:first_time:rows:10000', 8],
    ]),
    'objects' => $transfer('10,000 objects', 'objects:10000', ['serialize' => 3]),
    'ints' => $transfer('1,000,000 ints', 'ints:1000000', ['ext-parallel' => 3, 'serialize' => null]),
    'string' => $transfer('An 8 MB string', 'string:8388608', ['ext-parallel' => 1.5, 'serialize' => null]),
    'channel' => new Comparison('A channel message', 'taskpool:channel', [
        'ext-parallel' => ['parallel:channel', 2],
        'Swoole' => ['swoole:channel', 1],
    ]),
    'shared' => new Comparison('A task that reads a 100 MB Shared', 'taskpool:read_shared', [
        'empty task' => ['taskpool:round_trip', 1 / 1.5],
    ]),
    'start' => new Comparison('Start a worker, run one task, close', 'taskpool:start', [
        'ext-parallel' => ['parallel:start', 1],
    ]),
    'parse' => $map('Parsing a source tree, returning the trees', 'parse', 1.75),
    'process-round-trip' => new Comparison('Processes: round trip', 'taskpool:round_trip:1:processes', [
        'ext-parallel' => ['parallel:round_trip', 2],
        'amphp/parallel' => ['amp:round_trip', null],
    ]),
    'process-pipelined' => new Comparison('Processes: pipelined, 2 workers', 'taskpool:pipelined:2:processes', [
        'ext-parallel' => ['parallel:pipelined', 1],
        'amphp/parallel' => ['amp:pipelined', null],
        'threads' => ['taskpool:pipelined', 1 / 1.5],
    ]),
    'process-channel' => new Comparison('Processes: a channel message to a worker', 'taskpool:channel:processes', [
        'threads' => ['taskpool:channel', 1 / 2],
    ]),
    'process-channel-back' => $fromWorker('Processes: a channel message to the script', 'script'),
    'process-channel-across' => $fromWorker('Processes: a channel message between workers', 'worker'),
    'process-start' => new Comparison('Processes: start 16, run a task on each, close', 'taskpool:start_processes:16', [
        "16 php -r ''" => ['serial:start_processes:16', 2],
        'amphp/parallel' => ['amp:start_processes:16', null],
    ]),
    'process-library' => new Comparison('Processes: a library that another has compiled', 'taskpool:load_parser:1', [
        'the first to use it' => ['taskpool:load_parser:0', null],
    ], 's', 'jit'),
    'process-map' => new Comparison('Processes: map of items of about 10 µs', 'taskpool:map:small:2:processes', [
        'array_map' => ['serial:map:small', 1.8],
    ]),
    'process-uneven' => new Comparison('Processes: very uneven items, JIT on', 'taskpool:map:uneven:2:processes', [
        'array_map' => ['serial:map:uneven', 1.9],
    ], 's', 'jit'),
    'process-parse' => new Comparison('Processes: parsing a source tree', 'taskpool:map:parse:2:processes', [
        'array_map' => ['serial:map:parse', 1.75],
    ]),
    'hooks' => new Comparison('Empty tasks pipelined, with $context and $around', 'hooks:empty_tasks:both', [
        'without' => ['hooks:empty_tasks:none', 1 / 2],
    ]),
    'local-reset' => new Comparison('A task that makes a Local\'s value and resets it', 'hooks:local_value:reset', [
        'only reading it' => ['hooks:local_value:get', null],
    ]),
    'progress' => new Comparison('map of items of about 10 µs, with $progress', 'hooks:small_map:closure', [
        'without' => ['hooks:small_map:none', 1 / 1.02],
    ]),
    'reduce' => new Comparison('Word count over a source tree with reduce()', 'hooks:word_count:reduce', [
        'a loop' => ['hooks:word_count:serial', 1.8],
    ]),
    'reduce-memory' => new Comparison('Peak heap of reduce(), 10,000,000 items', 'hooks:reduce_peak:10000000', [
        'of 1,000,000:' => ['hooks:reduce_peak:1000000', 1 / 1.2],
    ], 'B'),
    'reload-wait' => new Comparison('reload(wait: true), 2 workers', 'hooks:reloading:wait', [
        'reload and broadcast' => ['hooks:reloading:broadcast', null],
    ]),
    'priority' => new Comparison('An urgent task behind 100,000 queued ones', 'scheduling:urgent_task:100000', [
        'behind none' => ['scheduling:urgent_task:0', 1 / 3],
    ]),
    'retries' => new Comparison('map of items of about 10 µs, with retries', 'scheduling:retried_map:unused', [
        'without' => ['scheduling:retried_map:plain', null],
        'with 1% ending their worker' => ['scheduling:retried_map:deaths', null],
    ]),
    'chain' => new Comparison('A chain of 100,000 futures, each task with its edge', 'scheduling:linked_tasks:chain', [
        'the same tasks apart' => ['scheduling:linked_tasks:apart', 1 / 3],
    ]),
    'merge-sort' => new Comparison('A recursive merge sort on 2 workers', 'recursion:sorting:pool', [
        'serial' => ['recursion:sorting:serial', 1.7],
    ]),
    'process-merge-sort' => new Comparison('Processes: the same merge sort', 'recursion:sorting:processes', [
        'serial' => ['recursion:sorting:serial', 1.7],
    ]),
    'deep-chain' => new Comparison('Each of 1,000 nested tasks on one worker', 'recursion:deep_chain', [
        'an empty task' => ['taskpool:round_trip:1', null],
    ]),
    'actor' => new Comparison('An actor\'s call from the submitter', 'recursion:actor_call:submitter', [
        'an empty task' => ['taskpool:round_trip:1', 1 / 1.5],
    ]),
    'actor-task' => new Comparison('An actor\'s call from a task', 'recursion:actor_call:task', [
        'an empty task' => ['taskpool:round_trip:1', 1 / 1.5],
    ]),
    'actor-process' => new Comparison('An actor\'s call from a worker process', 'recursion:actor_call:process', [
        'a channel message' => ['recursion:process_message', 1 / 2],
        'from a thread' => ['recursion:actor_call:task', 1 / 3],
    ]),
    'idle' => new Comparison('An idle pool of 16, share of one core', 'taskpool:idle:16', [], '%'),
    ...$crowded('many', null),
    ...$crowded('pinned', 'one CPU'),
    ...$crowded('neighbour', 'busy neighbour'),
    'scale-queue' => $tenfold('Time for each of %s queued tasks', 'queued_time', 50_000),
    'scale-queue-bytes' => $tenfold('Memory for each of %s queued tasks', 'queued_bytes', 50_000, 'B'),
    'scale-array' => $tenfold('Time for each of %s rows sent', 'array_time', 20_000),
    'scale-closures' => $tenfold('Time for each of %s distinct closures', 'closure_time', 2000),
    'scale-classes' => $tenfold('Time for each of %s declared classes', 'class_time', 1000),
    'scale-channels' => $tenfold('Time for each of %s channels', 'channel_time', 5000),
];
