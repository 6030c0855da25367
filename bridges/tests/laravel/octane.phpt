--TEST--
Octane::concurrently() uses the pool, which outlasts the requests of an Octane worker
--SKIPIF--
<?php

if (!is_dir(getenv('APPLICATION') . '/vendor/laravel/octane')) {
    exit('skip needs an application with Octane');
}
?>
--FILE--
<?php

use Illuminate\Http\Request;
use Laravel\Octane\{ApplicationFactory, Facades\Octane};
use Laravel\Octane\Testing\Fakes\{FakeClient, FakeWorker};

require __DIR__ . '/laravel.inc';

if (!is_in_project()) {
    exit(($project = laravel_project())->runThisTest(own_files($project) + ['TASKPOOL_WORKERS' => 1]));
}
require getenv('PROJECT') . '/vendor/autoload.php';

// This is Octane's own worker. Only its HTTP server is replaced, by the list of requests.
$client = new FakeClient(array_map(Request::create(...), ['/de', '/fr', '/failures']));
$worker = new FakeWorker(new ApplicationFactory(getenv('PROJECT')), $client);
$worker->boot();
Route::get('/failures', function () {
    ob_start();
    show_thrown(fn () => Octane::concurrently([fn () => throw new LogicException('failed')]));
    show_thrown(fn () => Octane::concurrently([fn () => sleep(100)], 50));
    $file = storage_path('dispatched');
    Octane::tasks()->dispatch([fn () => touch($file)]);
    wait_until(fn () => glob($file));
    return ob_get_clean();
});
Route::get('/{locale}', function (string $locale) {
    App::setLocale($locale);
    return Octane::concurrently([
        'worker' => fn () => TaskPool\worker_id(),
        'locale' => fn () => App::getLocale(),
        'calls' => fn () => ++app('client')->calls,
    ], 30_000);
});
$worker->run();
foreach ($client->responses as $response) {
    echo $response->getContent(), "\n";
}
?>
--EXPECT--
{"worker":0,"locale":"de","calls":1}
{"worker":0,"locale":"fr","calls":2}
Laravel\Octane\Exceptions\TaskException: failed
Laravel\Octane\Exceptions\TaskTimeoutException: Task timed out after 50 milliseconds.
