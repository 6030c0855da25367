<?php

namespace App\Providers;

final class AppServiceProvider extends \Illuminate\Support\ServiceProvider
{
    public static int $boots = 0;

    public function boot(): void
    {
        self::$boots++;
        $this->app->scoped('cart', fn () => new \ArrayObject());
        $this->app->singleton('made later', fn () => new \ArrayObject());
        $this->app->instance('made at boot', new class {
            public object $inner;
            public string $unset;
            private ?string $tenant = null;

            public function __construct()
            {
                $this->inner = new \stdClass();
            }

            public function swap(?string $tenant): ?string
            {
                return [$this->tenant, $this->tenant = $tenant][0];
            }
        });
        $this->app->singleton('client', fn () => new class {
            public int $calls = 0;
        });
        config(['database.connections.second' => ['driver' => 'sqlite', 'database' => ':memory:']]);
        config()->push('taskpool.keep', 'client');
        if (getenv('POOL_AT_BOOT')) {
            $this->app->instance('pool from boot', $this->app->make(\TaskPool\Pool::class));
        }
    }
}
