<?php

declare(strict_types=1);

[$in, $out, $group] = Swoole\Thread::getArguments();
for ($count = 1; ($value = $in->pop(-1)) !== 'stop'; $count++) {
    if ($count % $group === 0) {
        $out->push($value, Swoole\Thread\Queue::NOTIFY_ONE);
    }
}
