<?php

declare(strict_types=1);

namespace TaskPool\Sniffs\Types;

use PHP_CodeSniffer\Files\File;
use PHP_CodeSniffer\Sniffs\Sniff;

/** Named functions and methods declare their parameter and return types. No sniff that comes with phpcs asks that. */
final class DeclarationsSniff implements Sniff
{
    public function register(): array
    {
        return [T_FUNCTION];
    }

    public function process(File $file, mixed $position): void
    {
        $name = $file->getDeclarationName($position);
        foreach ($file->getMethodParameters($position) as $parameter) {
            if ($parameter['type_hint'] === '') {
                $file->addError('%s of %s() has no type', $position, 'Parameter', [$parameter['name'], $name]);
            }
        }
        $returnsNothing = in_array($name, ['__construct', '__destruct'], true);
        if (!$returnsNothing && $file->getMethodProperties($position)['return_type'] === '') {
            $file->addError('%s() has no return type', $position, 'Return', [$name]);
        }
    }
}
