<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** A command's options and operands. Every option takes a value, as --name VALUE or --name=VALUE; one dash will do. */
final class Arguments
{
    /** @var array<string, string> */
    private array $options = [];
    /** @var list<string> */
    private array $operands = [];

    /**
     * @param list<string> $words
     * @param list<string> $names The options that exist.
     * @param bool $optionsFirst Whatever follows the first operand is an operand too.
     */
    public function __construct(array $words, array $names = [], bool $optionsFirst = false)
    {
        while (($word = array_shift($words)) !== null && $word !== '--') {
            if (preg_match('/^--?([^=]+)(?:=(.*))?$/sD', $word, $match)) {
                $this->checkName($match[1], $names);
                $value = $match[2] ?? array_shift($words) ?? '';
                $this->options[$match[1]] = $value !== '' ? $value : throw self::needs($match[1], 'a value');
                continue;
            }
            $this->operands[] = $word;
            if ($optionsFirst) {
                break;
            }
        }
        array_push($this->operands, ...$words);
    }

    /**
     * @param list<string> $required Their names, for the message.
     * @return list<string>
     */
    public function operands(array $required, int $optional = 0): array
    {
        $extra = count($this->operands) - count($required);
        if ($extra < 0) {
            throw CommandError::usage($required[count($this->operands)] . ' is missing');
        }
        if ($extra > $optional) {
            throw CommandError::usage("unexpected argument '{$this->operands[count($required) + $optional]}'");
        }
        return $this->operands;
    }

    public function text(string $name): ?string
    {
        return $this->options[$name] ?? null;
    }

    /** The first choice is the default. */
    public function choice(string $name, string ...$choices): string
    {
        $value = $this->text($name) ?? $choices[0];
        return in_array($value, $choices, true) ? $value : throw self::needs($name, implode(' or ', $choices));
    }

    public function integer(string $name, int $least): ?int
    {
        $value = $this->text($name);
        if ($value !== null && (!preg_match('/^\d{1,18}$/D', $value) || (int) $value < $least)) {
            throw self::needs($name, "a whole number, $least or more");
        }
        return $value === null ? null : (int) $value;
    }

    public function positive(string $name, float $default): float
    {
        $value = $this->text($name) ?? $default;
        $valid = is_numeric($value) && $value > 0 && is_finite((float) $value);
        return $valid ? (float) $value : throw self::needs($name, 'a number above 0');
    }

    /** @param list<string> $names */
    private function checkName(string $name, array $names): void
    {
        if ($name === 'help' || $name === 'h') {
            throw new HelpRequest();
        }
        if (!in_array($name, $names, true)) {
            throw CommandError::usage("unknown option --$name");
        }
    }

    private static function needs(string $name, string $what): CommandError
    {
        return CommandError::usage("--$name needs $what");
    }
}
