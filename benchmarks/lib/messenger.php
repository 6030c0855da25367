<?php

/**
 * Usage: messenger.php send|consume PORT [COUNT]. Empty jobs through Symfony Messenger's Redis transport, from Debian's
 * php-symfony-redis-messenger. A sender prints when it began.
 */

declare(strict_types=1);

use Symfony\Component\Messenger\Bridge\Redis\Transport\{Connection, RedisTransport};
use Symfony\Component\Messenger\Handler\HandlersLocator;
use Symfony\Component\Messenger\Middleware\HandleMessageMiddleware;
use Symfony\Component\Messenger\{Envelope, MessageBus, Worker};

require 'Symfony/Component/Messenger/autoload.php';
require 'Symfony/Component/Messenger/Bridge/Redis/autoload.php';

$options = ['consumer' => 'consumer-' . getmypid(), 'delete_after_ack' => true];
$transport = new RedisTransport(Connection::fromDsn("redis://127.0.0.1:$argv[2]/messages", $options));
$transport->setup();
if ($argv[1] === 'send') {
    echo hrtime(true), "\n";
    for ($count = (int) $argv[3]; $count--;) {
        $transport->send(new Envelope(new stdClass()));
    }
} else {
    $handlers = new HandlersLocator([stdClass::class => [static fn () => null]]);
    echo "ready\n";
    (new Worker([$transport], new MessageBus([new HandleMessageMiddleware($handlers)])))->run(['sleep' => 1000]);
}
