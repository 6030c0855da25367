<?php

declare(strict_types=1);

namespace Conformance;

use PhpParser\Node;
use PhpParser\Node\Stmt;
use PhpParser\ParserFactory;

/** Makes an entry script of a test: its declarations, then a closure of its other statements. Copies source text. */
final class Wrapper
{
    /** The last line of the wrapping. It leaves no global variable for the test to find while it runs. */
    public const CALL = '}; if (\Conformance\Probe::begin()) '
        . 'try { (\Conformance\Probe::$body)(); \Conformance\Probe::returned(); } '
        . 'catch (\Throwable $thrown) { \Conformance\Probe::threw($thrown); unset($thrown); }';

    /** Loading the Probe takes resource numbers, and tests cast resources to int: both runs count on from 20. */
    private const ALIGN_RESOURCES = 'while ((int) \fopen("php://memory", "r") < 20);';

    /** What ran before the closure has left gaps among the collector's roots, which decide the order of destructors. */
    private const ALIGN_COLLECTOR = '\gc_collect_cycles();';

    private bool $wrapped = false;

    private function __construct(private readonly string $source)
    {
    }

    /** @throws Excluded */
    public static function wrap(string $source): string
    {
        // A parser is large and cyclic: one for each test would outrun the collector.
        static $parser;
        $parser ??= (new ParserFactory())->createForHostVersion();
        try {
            $nodes = $parser->parse($source);
        } catch (\PhpParser\Error) {
            throw new Excluded('PHP-Parser rejects it');
        }
        $wrapper = new self($source);
        $script = "<?php\n" . $wrapper->scope($nodes);
        return $wrapper->wrapped ? $script : throw new Excluded('it has only declarations');
    }

    /** @param list<Node> $nodes The top level of the file, or of one namespace. */
    private function scope(array $nodes): string
    {
        $declarations = $statements = $trailer = '';
        foreach ($nodes as $node) {
            if ($node instanceof Stmt\Namespace_) {
                $declarations .= "namespace $node->name {\n" . $this->scope($node->stmts) . "}\n";
            } elseif ($node instanceof Stmt\HaltCompiler) {
                $trailer = '__halt_compiler();' . $node->remaining;
            } elseif (self::isDeclaration($node)) {
                $declarations .= $this->text($node);
            } elseif (!$node instanceof Stmt\Nop) {
                $statements .= $this->text($node);
            }
        }
        return $declarations . $this->closure($statements) . $trailer;
    }

    private function closure(string $statements): string
    {
        if ($statements === '') {
            return '';
        }
        if ($this->wrapped) {
            throw new Excluded('its statements are in several namespaces');
        }
        $this->wrapped = true;
        return "\\Conformance\\Probe::\$body = function () {\n" . self::ALIGN_RESOURCES . self::ALIGN_COLLECTOR
            . "\n$statements" . self::CALL . "\n";
    }

    private static function isDeclaration(Node $node): bool
    {
        return $node instanceof Stmt\ClassLike || $node instanceof Stmt\Function_ || $node instanceof Stmt\Const_
            || $node instanceof Stmt\Use_ || $node instanceof Stmt\GroupUse
            || ($node instanceof Stmt\Declare_ && $node->stmts === null);
    }

    private function text(Node $node): string
    {
        if ($node instanceof Stmt\InlineHTML) {
            return 'echo ' . var_export($node->value, true) . ";\n";
        }
        $start = ($node->getDocComment() ?? $node)->getStartFilePos();
        $text = substr($this->source, $start, $node->getEndFilePos() + 1 - $start);
        // PHP's tags can begin and end a statement.
        return preg_replace(['/^<\?=/', '/\?>\s*$/'], ['echo ', ';'], $text) . "\n";
    }
}
