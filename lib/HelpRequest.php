<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Thrown in place of running a command that was given --help. */
final class HelpRequest extends \Exception
{
}
