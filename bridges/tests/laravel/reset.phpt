--TEST--
Whatever a task does to the application, and however it ends, the next one finds it as it was after booting
--FILE--
<?php

use App\Models\{Member, User};
use Illuminate\Http\Resources\Json\JsonResource;
use Illuminate\Pagination\Paginator;
use Illuminate\Support\Facades\Queue as Jobs;
use TaskPool\{Pool, Task};

require __DIR__ . '/laravel.inc';

if (!is_in_project()) {
    exit(($project = laravel_project())->runThisTest(own_files($project) + ['TASKPOOL_WORKERS' => 1]));
}
boot_laravel();

$pool = app(Pool::class);
$run = fn (Closure|Task $task) => rescue(fn () => $pool->submit($task)->await(), fn ($error) => $error::class, false);
$look = fn () => [
    'config' => [config('app.name'), config('added')],
    'user' => [Auth::id(), Auth::getDefaultDriver(), request()->user(), session('cart'), Cookie::getQueuedCookies()],
    'request' => [request('page'), url('/')],
    'services' => [count(app('cart')), count(app('made later')), app()->bound('bound'), Cache::store('array')['a']],
    'made at boot' => [app('made at boot')->swap(null), json_encode(app('made at boot'))],
    'context' => [Context::all(), Context::allHidden(), Log::sharedContext(), array_keys(View::getShared())],
    'locale' => [App::getLocale(), trans()->getLocale(), now()->month(3)->monthName, date_default_timezone_get()],
    'database' => [DB::transactionLevel(), DB::getPdo()->inTransaction(), User::count(), DB::getQueryLog()],
    'events' => [Event::hasListeners('mine'), Gate::has('mine'), Jobs::getFacadeRoot()::class, User::isUnguarded()],
    'statics' => [Paginator::resolveCurrentPage(), JsonResource::$wrap, now()->year === 2001],
];
$spoil = function () {
    config(['app.name' => 'changed', 'added' => 1]);
    Auth::setUser((new User())->forceFill(['id' => 7]));
    session(['cart' => 1]);
    Cookie::queue('a', 'b');
    request()->merge(['page' => 2]);
    URL::forceRootUrl('http://tenant.example');
    app('cart')[] = app('made later')[] = app()->instance('bound', 1);
    Cache::store('array')->put('a', 1);
    app('made at boot')->swap('acme');
    app('made at boot')->inner->added = app('made at boot')->unset = 'set';
    Context::add('a', 1)->addHidden('b', 2);
    Log::shareContext(['a' => 1]);
    View::share('a', 1);
    App::setLocale('de');
    date_default_timezone_set('Asia/Tokyo');
    Event::listen('mine', fn () => 1);
    Gate::define('mine', fn () => true);
    Jobs::swap(new stdClass());
    User::unguard();
    Paginator::currentPageResolver(fn () => 5);
    JsonResource::withoutWrapping();
    Date::setTestNow('2001-01-01');
    DB::enableQueryLog();
    DB::beginTransaction();
    DB::beginTransaction();
    Member::create(['name' => 'uncommitted']);
    DB::afterCommit(fn () => print "a callback of a transaction that was rolled back\n");
};
show('clean', $clean = $run($look));
show('spoilt', array_keys(array_filter($run(fn () => $spoil() ?? $look()), fn ($v, $k) => $v !== $clean[$k], 1)));

$tenant = storage_path('tenant.sqlite');
copy(config('database.connections.sqlite.database'), $tenant);
(new PDO("sqlite:$tenant"))->exec("INSERT INTO users (name, email, password) VALUES ('t', 't', 't')");
$switch = fn (string $how) => function () use ($tenant, $how) {
    $own = config($key = 'database.connections.sqlite.database');
    config([$key => $tenant]);
    DB::$how();
    return [User::count(), config([$key => $own])][0];
};
$endings = [
    'returns' => $spoil,
    'throws' => fn () => $spoil() ?? throw new LogicException(),
    'times out' => new Task(fn () => $spoil() ?? sleep(30), timeout: 0.3),
    'exits' => fn () => $spoil() ?? exit(1),
    'boots another application' => fn () => is_object(require base_path('bootstrap/app.php')),
    'begins on the PDO' => fn () => DB::getPdo()->beginTransaction() && Member::create(['name' => 'raw'])->exists,
    'disconnects' => fn () => $spoil() ?? DB::disconnect(),
    'purges for a tenant' => $switch('purge'),
    'reconnects to a tenant' => $switch('reconnect'),
];
foreach ($endings as $name => $task) {
    show($name, [$run($task), ($found = $run($look)) === $clean ?: $found]);
}

$run(fn () => DB::statement('CREATE TEMPORARY TABLE mine (a)'));
show('the connection stays open', $run(fn () => DB::table('mine')->count()));
$run(fn () => DB::connection('second')->select('SELECT 1'));
$run(fn () => DB::connection('second')->statement('CREATE TABLE mine (a)'));
show('so does a second one', $run(fn () => DB::connection('second')->table('mine')->count()));
show('kept', [$run(fn () => ++app('client')->calls), $run(fn () => ++app('client')->calls)]);
show('once', [$run($first = fn () => once(fn () => app('client')->calls++)), $run($first)]);

$member = new Member();
$save = fn (string $name) => tap($member->fill(['name' => $name]))->save()->only('email', 'password');
show('a shared model has its events', $pool->map($save, ['a', 'b', 'c'], batchSize: 3));
show('so has a new one', $pool->map(fn ($name) => Member::create(['name' => $name])->password, ['d', 'e']));
foreach (['d', 'e', null] as $name) {
    Context::add('only', $name);
    show('scope', $run(fn () => $member->newQuery()->pluck('name')));
}

$run(function () {
    Illuminate\Support\defer(fn () => Member::create(['name' => 'deferred']));
    app()->terminating(fn () => Member::create(['name' => 'terminating']));
    DB::beginTransaction();
});
show('put off', $run(fn () => Member::where('id', '>', 3)->pluck('name')));
?>
--EXPECTF--
clean: {"config":["Laravel",null],"user":[null,"web",null,null,[]],%s,"database":[0,false,0,[]],%s}
spoilt: ["config","user","request","services","made at boot","context","locale","database","events","statics"]
returns: [null,true]
throws: ["LogicException",true]
times out: ["TaskPool\\TaskTimeoutException",true]
exits: ["TaskPool\\WorkerError",true]
boots another application: [true,true]
begins on the PDO: [true,true]
disconnects: [null,true]
purges for a tenant: [1,true]
reconnects to a tenant: [1,true]
the connection stays open: 0
so does a second one: 0
kept: [1,2]
once: [2,3]
a shared model has its events: [{"email":"a@example.com","password":"x"},{"email":"b@example.com","password":"xx"},{"email":"c@example.com","password":"xxx"}]
so has a new one: ["x","x"]
scope: ["d"]
scope: ["e"]
scope: ["c","d","e"]
put off: ["deferred","terminating"]
