<?php

require_once __DIR__ . '/../project.inc';

function symfony_project()
{
    return Project::prepared('cp ' . escapeshellarg(__DIR__) . '/src/Checkout.php src
        sed -i \'s/^];/TaskPool\\\\Symfony\\\\TaskPoolBundle::class => ["all" => true]];/\' config/bundles.php
        echo "taskpool: { workers: 1, options: { maxWorkerMemory: 100000000 } }" >config/packages/taskpool.yaml
        php bin/console doctrine:schema:create');
}

/** The environment that gives a run a database of its own. */
function own_files(Project $project)
{
    copy("$project->folder/var/data.db", $file = temporary_folder() . '/db');
    return ['DATABASE_URL' => "sqlite:///$file"];
}

/** Returns a service into which the pool has been autowired. */
function boot_symfony()
{
    require getenv('PROJECT') . '/vendor/autoload.php';
    (new Symfony\Component\Dotenv\Dotenv())->bootEnv(getenv('PROJECT') . '/.env');
    $GLOBALS['kernel'] = $kernel = new App\Kernel($_SERVER['APP_ENV'], (bool) $_SERVER['APP_DEBUG']);
    $kernel->boot();
    return $kernel->getContainer()->get(App\Checkout::class);
}
