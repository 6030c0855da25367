--TEST--
4 senders and 4 receivers pass 1,000,000 messages with none lost, doubled or out of order
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\TimeoutException;

use function TaskPool\await_all;

require __DIR__ . '/../support/helpers.inc';

function send_all(Channel $channel, int $sender, int $count, ?float $timeout)
{
    for ($i = 0; $i < $count;) {
        try {
            $channel->send($sender * $count + $i, $timeout);
            $i++;
        } catch (TimeoutException) {
        }
    }
}

function receive_all(Channel $channel, int $count)
{
    $received = '';
    $last = [-1, -1, -1, -1];
    foreach ($channel as $number) {
        $sender = intdiv($number, $count);
        $last[$sender] = $number > $last[$sender] ? $number : throw new LogicException("$number is out of order");
        $received .= pack('V', $number);
    }
    return $received;
}

function exchange(Pool $pool, ?int $capacity, int $total, ?float $timeout = null)
{
    $channel = new Channel($capacity);
    $receivers = array_map(fn () => $pool->submit('receive_all', $channel, $total / 4), range(0, 3));
    await_all(array_map(fn ($n) => $pool->submit('send_all', $channel, $n, $total / 4, $timeout), range(0, 3)));
    $channel->close();
    $received = implode(await_all($receivers));
    $seen = str_repeat('-', $total);
    for ($at = 0; $at < strlen($received); $at += 4) {
        $seen[unpack('V', $received, $at)[1]] = '+';
    }
    $lost = substr_count($seen, '-');
    echo "$lost lost, ", strlen($received) / 4 - ($total - $lost), " doubled\n";
}

$total = (uses_threads() && !is_test_build() && !is_sanitized()) || getenv('TASKPOOL_SOAK') ? 1_000_000 : 8000;
$pool = new Pool(8);
exchange($pool, 1024, $total);
exchange($pool, null, min($total, 100_000));
exchange($pool, 1, 2000);
exchange($pool, 0, 2000);
exchange($pool, 1, 400, 0.00002);
exchange($pool, 0, 400, 0.00002);
?>
--EXPECT--
0 lost, 0 doubled
0 lost, 0 doubled
0 lost, 0 doubled
0 lost, 0 doubled
0 lost, 0 doubled
0 lost, 0 doubled
