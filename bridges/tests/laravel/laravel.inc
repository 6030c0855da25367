<?php

require_once __DIR__ . '/../project.inc';

use Illuminate\Contracts\Console\Kernel;

/** The shared application, with a provider that has state of its own. */
function laravel_project()
{
    return Project::prepared('cp ' . escapeshellarg(__DIR__) . '/Providers/* app/Providers; cp '
        . escapeshellarg(__DIR__) . '/Models/* app/Models');
}

/** The environment that gives a run a database and a log of its own. */
function own_files(Project $project)
{
    $folder = temporary_folder();
    copy("$project->folder/database/database.sqlite", "$folder/db");
    mkdir("$folder/framework/views", recursive: true);
    return ['DB_DATABASE' => "$folder/db", 'LARAVEL_STORAGE_PATH' => $folder, 'CONCURRENCY_DRIVER' => 'taskpool'];
}

function boot_laravel()
{
    require getenv('PROJECT') . '/vendor/autoload.php';
    (require getenv('PROJECT') . '/bootstrap/app.php')->make(Kernel::class)->bootstrap();
}
