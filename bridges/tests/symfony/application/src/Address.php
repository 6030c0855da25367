<?php

namespace App;

/** Like many classes of an application, it is registered as a service but cannot be autowired. */
final class Address
{
    public function __construct(public string $street)
    {
    }
}
