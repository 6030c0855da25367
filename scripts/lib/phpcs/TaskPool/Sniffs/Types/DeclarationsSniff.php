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
        $exempt = in_array($name, ['__construct', '__destruct'], true) || $this->returnsResource($file, $position);
        if (!$exempt && $file->getMethodProperties($position)['return_type'] === '') {
            $file->addError('%s() has no return type', $position, 'Return', [$name]);
        }
    }

    /** A resource has no type to declare, so the comment says it. */
    private function returnsResource(File $file, int $position): bool
    {
        $start = (int) $file->findPrevious([T_SEMICOLON, T_OPEN_CURLY_BRACKET, T_CLOSE_CURLY_BRACKET], $position);
        return str_contains($file->getTokensAsString($start, $position - $start), '@return resource');
    }
}
