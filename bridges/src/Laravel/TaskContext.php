<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Illuminate\Foundation\Application;
use Illuminate\Log\Context\Repository;

/**
 * What goes with each task from the application that submits it.
 *
 * @internal
 */
final class TaskContext
{
    /**
     * @param int $call Tells one call of submit() or map() from another.
     * @param ?array<mixed> $context Laravel's Context, in the form in which it goes with a queued job.
     */
    private function __construct(
        public readonly int $call,
        private readonly string $locale,
        private readonly ?array $context,
    ) {
    }

    public static function capture(): self
    {
        $app = Application::getInstance();
        return new self(random_int(0, PHP_INT_MAX), $app->getLocale(), $app->make(Repository::class)->dehydrate());
    }

    public function applyTo(Application $app): void
    {
        if ($app->getLocale() !== $this->locale) {
            $app->setLocale($this->locale);
        }
        $app->make(Repository::class)->hydrate($this->context);
    }
}
