--TEST--
File infos, heaps and dates in the repeated hour cross with what serialize() refuses or loses
--FILE--
<?php

require __DIR__ . '/compare.inc';

class Source extends SplFileInfo
{
    public function __construct(string $path, private readonly string $relative)
    {
        parent::__construct($path);
    }

    public function relative()
    {
        return $this->relative;
    }
}

class Folder extends SplFileInfo
{
}

class Nearest extends SplHeap
{
    public function __construct(private DateTimeImmutable $to)
    {
    }

    protected function compare($a, $b): int
    {
        $to = $this->to->getTimestamp();
        return abs($b->getTimestamp() - $to) <=> abs($a->getTimestamp() - $to);
    }
}

class Moment extends DateTime
{
    public function __serialize(): array
    {
        return [$this->format('Y-m-d H:i:s.u'), $this->getTimezone()];
    }

    public function __unserialize(array $data): void
    {
        $this->__construct(...$data);
    }
}

$names = fn (SplFileInfo $file) => [$file::class, "$file", $file->getPath(), $file->getFilename(), $file->getSize()];
$files = [new SplFileInfo(__FILE__), new Source(__DIR__ . '/', 'values'), (new FilesystemIterator(__DIR__))->current()];
var_dump(the_pool()->map($names, $files) === array_map($names, $files));
echo there_and_back($files[1])->relative(), "\n";
$files[0]->setInfoClass(Folder::class);
echo there_and_back($files[0])->getPathInfo()::class, "\n";
show_thrown(fn () => there_and_back(new DirectoryIterator(__DIR__)));

$heap = new SplMinHeap();
array_map($heap->insert(...), [5, 1, 4, 2, 3]);
echo implode(' ', iterator_to_array(there_and_back($heap))), ', ', count($heap), " left\n";

$queue = new SplPriorityQueue();
$queue->setExtractFlags(SplPriorityQueue::EXTR_BOTH);
foreach (range(1, 50) as $job) {
    $queue->insert("job $job", $job % 3);
}
var_dump(iterator_to_array(there_and_back($queue)) === iterator_to_array($queue));

$nearest = new Nearest(new DateTimeImmutable('@50'));
foreach ([10, 45, 70] as $time) {
    $nearest->insert(new DateTimeImmutable("@$time"));
}
[$copy, $top] = there_and_back([$nearest, $nearest->top()]);
var_dump($copy->top() === $top);
echo implode(' ', array_map(fn ($date) => $date->format('U'), iterator_to_array($copy))), "\n";
$heap->insert(STDIN);
show_thrown(fn () => there_and_back($heap));

// Lord Howe Island puts its clocks back by half an hour.
$changes = ['Europe/Berlin' => [1729989000, 3600], 'Australia/Lord_Howe' => [1712414700, 1800]];
foreach ($changes as $zone => [$first, $shift]) {
    foreach ([$first, $first + $shift] as $time) {
        $date = (new DateTimeImmutable("@$time.25"))->setTimezone(new DateTimeZone($zone));
        $dates = [$date, DateTime::createFromInterface($date), Moment::createFromInterface($date)];
        $copies = there_and_back($dates);
        $copies[] = there_and_back(new DatePeriod($date, new DateInterval('PT1H'), 1))->getStartDate();
        $describe = fn ($copy) => $copy->format('U H:i.v P I ') . $copy->diff($date)->format('%h%i');
        echo implode(' | ', array_unique(array_map($describe, $copies))), "\n";
    }
}
?>
--EXPECTF--
bool(true)
values
Folder
TaskPool\TransferError: %s cannot be transferred: it is a DirectoryIterator, %s
1 2 3 4 5, 5 left
bool(true)
bool(true)
45 70 10
TaskPool\TransferError: %s['heap%S'][%d] cannot be transferred: it is a resource (stream)%s
1729989000 02:30.250 +02:00 1 00
1729992600 02:30.250 +01:00 0 00
1712414700 01:45.250 +11:00 1 00
1712416500 01:45.250 +10:30 0 00
