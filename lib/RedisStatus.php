<?php

declare(strict_types=1);

namespace TaskPool\Cli;

use TaskPool\ConnectionException;

use function TaskPool\redis_status;

/** What the servers of a queue in Redis last said about themselves. */
final class RedisStatus
{
    private const SUMS = ['workers', 'running', 'completed', 'failed', 'restarts'];
    private const QUEUE_METRICS = [
        'servers' => ['taskpool_served_servers', 'gauge', 'Servers of the queue.'],
        'clients' => ['taskpool_served_clients', 'gauge', 'Clients that are connected.'],
        'queued' => ['taskpool_served_queued', 'gauge', "Clients' tasks that wait for a worker."],
        'rejected' => ['taskpool_served_rejected_total', 'counter', 'Entries that were forged, replayed or expired.'],
    ];

    /** @var array<string, int> */
    private array $counts;
    /** @var array<string, array<string, int|string>> By host and process id. */
    private array $servers = [];

    public function __construct(#[\SensitiveParameter] string $address)
    {
        Application::needExtension();
        try {
            $report = (array) json_decode(redis_status($address), true, flags: JSON_INVALID_UTF8_SUBSTITUTE);
        } catch (\ValueError $error) {
            throw CommandError::usage(preg_replace('/^.*?\(\$address\)/', 'ADDRESS', $error->getMessage()) ?? '');
        } catch (ConnectionException $error) {
            throw CommandError::input($error->getMessage());
        }
        foreach ($report['servers'] as $server) {
            $name = "$server[host]:$server[pid]";
            // Containers can have the same host name and process id.
            $this->servers[isset($this->servers[$name]) ? "$name:" . count($this->servers) : $name] = $server;
        }
        ksort($this->servers);
        $this->counts = [
            'servers' => count($this->servers),
            'clients' => $report['clients'],
            'queued' => $report['queued'],
        ];
        foreach (self::SUMS as $name) {
            $this->counts[$name] = (int) array_sum(array_column($this->servers, $name));
        }
        $this->counts['rejected'] = $report['rejected'];
    }

    /** @return list<string> */
    public function lines(): array
    {
        $lines = [];
        foreach ($this->counts as $name => $count) {
            $lines[] = sprintf('%-11s%d', "$name:", $count);
        }
        foreach ($this->servers as $name => $server) {
            $lines[] = "server:    $name, $server[state], $server[running] of $server[workers] running, "
                . "group $server[group], $server[build]";
        }
        return $lines;
    }

    /** Each server's samples get a label, and stand together with the other servers' samples of the same metric. */
    public function prometheus(): string
    {
        $families = [];
        foreach ($this->servers as $name => $server) {
            $label = 'server="' . addcslashes($name, "\\\"\n") . '"';
            $texts = preg_split('/^(?=# HELP )/m', (string) $server['metrics'], flags: PREG_SPLIT_NO_EMPTY);
            foreach ($texts ?: [] as $text) {
                [$help, $type, $samples] = explode("\n", $text, 3) + ['', '', ''];
                $families[$type] ??= "$help\n$type\n";
                $families[$type] .= preg_replace_callback(
                    '/^(\w+)(\{?)/m',
                    static fn (array $start): string => $start[1] . '{' . $label . ($start[2] ? ',' : '}'),
                    $samples,
                );
            }
        }
        foreach (self::QUEUE_METRICS as $count => [$name, $type, $help]) {
            $families[] = "# HELP $name $help\n# TYPE $name $type\n$name {$this->counts[$count]}\n";
        }
        return implode('', $families);
    }
}
