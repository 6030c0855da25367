--TEST--
A failing bootstrap fails the tasks with its cause, until reload() tries it again
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\WorkerError;

require __DIR__ . '/../support/helpers.inc';

$folder = temporary_folder();
file_put_contents("$folder/syntax.php", '<?php this is not PHP');
$bootstraps = [
    fn () => throw new DomainException('no database'),
    fn () => exit(2),
    fn () => eval('function strlen() {}'),
    "$folder/syntax.php",
];
foreach ($bootstraps as $bootstrap) {
    $pool = new Pool(1, bootstrap: $bootstrap, teardown: fn () => print("the teardown ran\n"));
    try {
        $pool->submit('time')->await(30);
    } catch (WorkerError $error) {
        echo $error->getMessage(), ' <- ', get_debug_type($error->getPrevious()), "\n";
    }
}

$attempts = new Channel();
$pool = new Pool(2, bootstrap: function () use ($folder, $attempts) {
    $attempts->send(true);
    is_file("$folder/ready") || throw new DomainException('not ready');
});
show_thrown(fn () => $pool->broadcast('time'));
show_thrown(fn () => $pool->map('abs', range(1, 100)));
wait_until(fn () => count($attempts) >= 2 && $pool->stats()->running + $pool->stats()->pending === 0);
echo count($attempts), " attempts\n";
touch("$folder/ready");
$pool->reload();
echo implode(' ', $pool->broadcast(fn () => 'working')), "\n", count($attempts), " attempts\n";
?>
--EXPECTF--
The worker's bootstrap failed: DomainException: no database in %s <- DomainException
The worker's bootstrap failed: exit(2) was called [task: time] <- null
The worker's bootstrap failed: Fatal error: Cannot redeclare %s <- null
The worker's bootstrap failed: ParseError: syntax error, %s <- ParseError
TaskPool\WorkerError: The worker's bootstrap failed: DomainException: not ready in %s
TaskPool\WorkerError: The worker's bootstrap failed: DomainException: not ready in %s
2 attempts
working working
4 attempts
