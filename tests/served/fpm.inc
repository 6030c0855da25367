<?php

require_once __DIR__ . '/served.inc';

/** Debian's PHP-FPM, with the settings of the PHP under test. */
final class Fpm
{
    private Child $process;

    public function __construct(private string $folder, int $children)
    {
        file_put_contents("$folder/fpm.conf", "[global]\nerror_log = $folder/log\n[test]\nlisten = $folder/fpm.sock\n"
            . "pm = static\npm.max_children = $children\n");
        $this->process = new Child(
            'exec /usr/sbin/php-fpm' . substr(PHP_VERSION, 0, 3) . ' ' . getenv('TEST_PHP_EXTRA_ARGS')
            . ' --nodaemonize --allow-to-run-as-root --fpm-config ' . escapeshellarg("$folder/fpm.conf"),
        );
        wait_until(fn () => str_contains((string) @file_get_contents("$folder/log"), 'ready to handle connections'));
    }

    /** Sends a request, and returns a function that waits for its body. */
    public function send(string $script, string $query = '', array $more = [])
    {
        $record = fn (int $type, string $content) => pack('CCnnxx', 1, $type, 1, strlen($content)) . $content;
        $values = '';
        $more += ['SCRIPT_FILENAME' => $script, 'REQUEST_METHOD' => 'GET', 'QUERY_STRING' => $query];
        foreach ($more as $key => $text) {
            $values .= pack('NN', strlen($key) | 1 << 31, strlen($text) | 1 << 31) . $key . $text;
        }
        $stream = stream_socket_client("unix://$this->folder/fpm.sock");
        fwrite($stream, $record(1, pack('nx6', 1)) . $record(4, $values) . $record(4, '') . $record(5, ''));
        return function () use ($stream) {
            for ($answer = ''; strlen($header = stream_get_contents($stream, 8)) === 8;) {
                ['type' => $type, 'size' => $size, 'pad' => $pad] = unpack('x/Ctype/x2/nsize/Cpad', $header);
                $content = substr(stream_get_contents($stream, $size + $pad), 0, $size);
                $answer .= $type === 6 ? $content : '';
            }
            return explode("\r\n\r\n", $answer, 2)[1] ?? 'no answer';
        };
    }

    public function __destruct()
    {
        $this->process->signal(15);
        $this->process->finish();
    }
}
