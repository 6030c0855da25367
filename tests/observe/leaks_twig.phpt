--TEST--
check_leaks() passes a clean Twig render, and sees into Twig when it is misused
--SKIPIF--
<?php
if (!is_file('/usr/share/php/Twig/autoload.php') || !extension_loaded('ctype') || !extension_loaded('mbstring')) {
    exit('skip needs the php-twig package, ctype and mbstring');
}
?>
--INI--
include_path=/usr/share/php
error_reporting=E_ALL & ~E_DEPRECATED
--FILE--
<?php
$loader = new TaskPool\Local(fn () => new Twig\Loader\ArrayLoader([
    'layout' => '<h1>{% block title %}{% endblock %}</h1>',
    'page' => '{% extends "layout" %}{% block title %}{% for n in names %}{{ n|upper }}{% endfor %}{% endblock %}',
]));
$twig = new TaskPool\Local(fn () => new Twig\Environment($loader->get()));
$render = fn () => $twig->get()->render('page', ['names' => ['<a>', 'b']]);
$misuse = fn () => $twig->get()->getLoader()->setTemplate(uniqid(more_entropy: true), $render());
foreach ([$render, $misuse] as $task) {
    $report = TaskPool\check_leaks($task, warmup: 20, window: 200, bootstrap: '/usr/share/php/Twig/autoload.php');
    echo json_encode([$report->leaks, array_keys($report->holders)]), "\n";
}
?>
--EXPECT--
[false,[]]
[true,["Local(Twig\\Loader\\ArrayLoader)->templates"]]
