--TEST--
The Concurrency driver and the container's Pool do the same on own workers, on a served pool and inline
--FILE--
<?php

use App\Models\Member;
use Illuminate\Support\Defer\DeferredCallbackCollection;
use TaskPool\Pool;

require __DIR__ . '/laravel.inc';

if (!is_in_project()) {
    $project = laravel_project();
    $early = ['POOL_AT_BOOT' => 1];
    echo $own = $project->runThisTest(own_files($project) + $early);
    $others = ['inline' => $project->runThisTest(own_files($project), '-d taskpool.backend=inline')];
    foreach (served_settings() as $name => $settings) {
        $server = $project->serve('php artisan taskpool:serve', $settings += own_files($project) + $early);
        $others[$name] = $project->runThisTest($settings);
        $server->signal(15);
        $others[$name] .= ($end = $server->finish()) === 'status 0' ? '' : $end;
    }
    foreach ($others as $name => $output) {
        echo "-- $name\n", implode("\n", array_diff(explode("\n", $output), explode("\n", $own))), "\n";
    }
    $project->run('php artisan vendor:publish --tag=taskpool-config; rm config/taskpool.php');
    echo $project->run('php artisan taskpool:serve 2>&1 | grep -om1 "There is no address.*S"'), "\n";
    $inline = 'php -d taskpool.backend=inline artisan taskpool:serve unix://$PWD/unused.sock';
    echo $project->run("$inline 2>&1 | grep -om1 'The inline backend cannot be served'"), "\n";
    $without = 'grep -v taskpool $PHPRC/php.ini >without.ini; php -c without.ini';
    echo $project->run("$without artisan taskpool:serve 2>&1 | grep -om1 'The taskpool extension is not loaded'"), "\n";
    exit;
}
boot_laravel();

function thrown(Closure $action)
{
    try {
        return $action();
    } catch (Throwable $error) {
        return $error::class . ': ' . $error->getMessage();
    }
}

$pool = app(Pool::class);
show('backend', in_array($name = $pool->stats()->backend->name, ['Threads', 'Processes']) ? 'own' : $name);
show('keys', Concurrency::run(['b' => fn () => usleep(20000) ?? 1, 7 => fn () => 2, 'a' => fn () => null]));
show('one and none', [Concurrency::run(fn () => 1), Concurrency::run([])]);
show('injected', Concurrency::run(fn (Illuminate\Config\Repository $config, $n = 3) => $config['app.name'] . $n));
show('map', $pool->map(fn ($title) => Str::slug($title), ['x' => 'A B', 'y' => 'C D']));
show('boots', array_unique($pool->map(fn () => App\Providers\AppServiceProvider::$boots, range(1, 30), 1)));
foreach (['builder' => Member::query(), 'connection' => DB::connection(), 'container' => app()] as $name => $value) {
    show($name, substr(thrown(fn () => Concurrency::run(fn () => $value::class)[0]), 0, 22));
}

$meeting = storage_path('meeting');
$meet = function () use ($meeting) {
    file_put_contents($meeting, 'x', FILE_APPEND);
    for ($tries = 20000; strlen(file_get_contents($meeting)) < 4 && $tries--;) {
        usleep(1000);
    }
    return $tries > 0;
};
show('four at once', Concurrency::run([$meet, $meet, $meet, $meet]));

$count = 5;
$holder = new class (STDERR) {
    private const WORD = 'private';

    public function __construct(private $stream)
    {
    }

    public function task()
    {
        return fn () => self::WORD;
    }
};
show('closures', Concurrency::run([function () use (&$count) {
    return $count + 1;
}, $holder->task(), gc_enabled(...)]));
show('nested', Concurrency::run(fn () => Concurrency::run([fn () => config('app.name'), fn () => 2])));
$as = fn (int $user) => fn () => config(['user' => $user]) ?? usleep(1000) ?? config('user');
if ($pool->stats()->backend !== TaskPool\Backend::Inline) {
    show('nested, one at a time', Concurrency::run(fn () => Concurrency::run([$as(1), $as(2)]))[0]);
    $fromBoot = fn () => app('pool from boot')->submit(fn () => 1)->await();
    show('a pool from boot', array_sum(Concurrency::run(array_fill(0, 9, $fromBoot))));
}

show('first failure', thrown(fn () => Concurrency::run([
    fn () => usleep(20000) ?? throw new DomainException('first'),
    fn () => throw new LogicException('the second failure'),
])));
show('reported', substr_count(file_get_contents(storage_path('logs/laravel.log')), 'ERROR: the second failure'));
try {
    Concurrency::run(fn () => validator(['id' => 9], ['a' => 'required', 'id' => 'exists:users'])->validate());
} catch (Illuminate\Validation\ValidationException $error) {
    show('validation', [$error->errors(), array_keys($error->validator->failed()), $error->status]);
}
show('not found', thrown(fn () => Concurrency::run(fn () => Member::findOrFail(99))));
show('query', substr(thrown(fn () => Concurrency::run(fn () => DB::select('SELECT nothing_'))), 0, 51));
show('warning', thrown(fn () => Concurrency::run(fn () => [][0])));
show('timeout', thrown(fn () => Concurrency::run(fn () => sleep(30), Carbon\CarbonInterval::milliseconds(50))));
show('in time', [Concurrency::run(fn () => 1, timeout: 30), Concurrency::run(fn () => 2, 0)]);

$ann = Member::create(['name' => 'ann']);
Member::create(['name' => 'bob']);
$ann->name = 'unsaved';
[$members] = Concurrency::run(fn () => Member::orderBy('id')->get());
show('models', [$members::class, $members->pluck('name'), $members[1]->fresh()->email]);
$members[1]->name = 'unsaved';
$inner = fn () => $members->pluck('name');
$captured = fn () => [$ann->name, $ann->wasRecentlyCreated, $inner()];
show('captured models', [Concurrency::run($captured)[0], $ann->name, $pool->submit($captured)->await()]);
[$new, $keyless, $none] = [new Member(['name' => 'new']), Member::first(['name']), Member::findMany([])];
show('not in the database', Concurrency::run(fn () => [$new->name, $keyless->name, $none->all()])[0]);

Context::add('trace', 'abc');
Context::addHidden('key', $ann->fresh());
App::setLocale('de');
$seen = fn () => [Context::all(), Context::getHidden('key')->name, App::getLocale(), now()->month(3)->monthName];
show('context', [Concurrency::run($seen)[0], $pool->submit($seen)->await()]);

$file = storage_path('deferred');
Concurrency::defer([fn () => throw new LogicException('in defer'), fn () => touch($file . Context::get('trace'))]);
show('before the end', glob("$file*"));
app(DeferredCallbackCollection::class)->invoke();
wait_until(fn () => glob("{$file}abc"));
wait_until(fn () => str_contains((string) @file_get_contents(storage_path('logs/laravel.log')), 'in defer'));

config(['mine' => 'the submitter\'s']);
Concurrency::run(fn () => config(['changed' => true]));
show('config', [Concurrency::run(fn () => config('mine'))[0], config('changed')]);

$pool->close();
show('after close', Concurrency::run(fn () => 1));
app(Pool::class)->close();
config(['taskpool' => null]);
show('an old config cache', thrown(fn () => app(Pool::class)));
?>
--EXPECTF--
backend: "own"
keys: {"b":1,"7":2,"a":null}
one and none: [[1],[]]
injected: ["Laravel3"]
map: {"x":"a-b","y":"c-d"}
boots: [1]
builder: "TaskPool\\TransferError"
connection: "TaskPool\\TransferError"
container: "TaskPool\\TransferError"
four at once: [true,true,true,true]
closures: [6,"private",true]
nested: [["Laravel",2]]
nested, one at a time: [1,2]
a pool from boot: 9
first failure: "DomainException: first"
reported: 1
validation: [{"a":["The a field is required."],"id":["The selected id is invalid."]},["a","id"],422]
not found: "Illuminate\\Database\\Eloquent\\ModelNotFoundException: No query results for model [App\\Models\\Member] 99"
query: "Illuminate\\Database\\QueryException: SQLSTATE[HY000]"
warning: "ErrorException: Undefined array key 0"
timeout: "TaskPool\\TaskTimeoutException: The task ran past its timeout and was stopped [task: driver.php:%d, timeout: 0.05 s]"
in time: [[1],[2]]
models: ["Illuminate\\Database\\Eloquent\\Collection",["ann","bob"],"bob@example.com"]
captured models: [["ann",false,["ann","bob"]],"unsaved",["unsaved",true,["ann","unsaved"]]]
not in the database: ["new","ann",[]]
context: [[{"trace":"abc"},"ann","de","März"],[{"trace":"abc"},"ann","de","März"]]
before the end: []
config: [null,null]
after close: [1]
an old config cache: "LogicException: The cached config has no settings for taskpool: run `artisan config:cache`"
-- inline
backend: "Inline"
config: ["the submitter's",true]
-- socket
backend: "Remote"
-- redis
backend: "Remote"
There is no address to serve: pass one, or set TASKPOOL_ADDRESS
The inline backend cannot be served
The taskpool extension is not loaded
