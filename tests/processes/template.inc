<?php

require_once __DIR__ . '/processes.inc';

function skip_without_templates()
{
    ob_start();
    (new ReflectionExtension('taskpool'))->info();
    if (!str_contains(ob_get_clean(), 'System calls => Linux') || !is_dir('/proc/self')) {
        exit('skip needs the build for Linux');
    }
}

function parent_of(int $pid)
{
    return (int) preg_replace('/.*^PPid:\s+(\d+).*/ms', '$1', file_get_contents("/proc/$pid/status"));
}

/** How each of the pool's workers was started. */
function origins(TaskPool\Pool $pool)
{
    $origin = fn ($pid) => getmypid() === parent_of($pid) ? 'spawned' : 'forked';
    $origins = array_map($origin, $pool->broadcast('getmypid'));
    sort($origins);
    return implode(' ', $origins);
}

/** Kills the worker that takes the task, and returns the task's error. */
function kill_a_worker(TaskPool\Pool $pool, string $signal = 'KILL')
{
    try {
        $pool->submit(fn () => [exec("kill -$signal " . getmypid()), sleep(30)])->await(30);
    } catch (TaskPool\WorkerError $error) {
        return strstr($error->getMessage(), ' [task', true);
    }
}
