<?php

declare(strict_types=1);

use Amp\Cancellation;
use Amp\Parallel\Worker\Task;
use Amp\Sync\Channel;

final class EmptyAmpTask implements Task
{
    public function run(Channel $channel, Cancellation $cancellation): int
    {
        return 1;
    }
}
