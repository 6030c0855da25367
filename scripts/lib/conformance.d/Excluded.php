<?php

declare(strict_types=1);

namespace Conformance;

/** A test gives nothing to compare; the message is the reason. No reason depends on what a task does. */
final class Excluded extends \Exception
{
}
