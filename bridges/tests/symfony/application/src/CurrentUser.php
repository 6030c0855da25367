<?php

namespace App;

use Symfony\Contracts\Service\ResetInterface;

/** A private service that only tasks ask for. */
final class CurrentUser implements ResetInterface
{
    public ?string $name = null;

    public function reset(): void
    {
        $this->name = null;
    }
}
