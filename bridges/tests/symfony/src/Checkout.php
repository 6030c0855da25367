<?php

namespace App;

use Symfony\Component\DependencyInjection\Attribute\Autoconfigure;
use TaskPool\Pool;

#[Autoconfigure(public: true)]
final class Checkout
{
    public function __construct(public readonly Pool $pool)
    {
    }
}
