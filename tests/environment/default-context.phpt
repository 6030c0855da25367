--TEST--
Tasks get the submitter's default stream context
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/../values/compare.inc';

function default_options()
{
    return json_encode(stream_context_get_options(stream_context_get_default()));
}

echo in_worker('default_options'), "\n";
stream_context_set_default(['http' => ['timeout' => 3]]);
echo in_worker('default_options'), "\n";

// The fresh worker starts with the latest options, and must go back for the earlier task.
$gate = new Channel(1);
$blocker = the_pool()->submit(fn () => $gate->recv());
$earlier = the_pool()->submit('default_options');
stream_context_set_option(stream_context_get_default(), 'ssl', 'cafile', 'ca.pem');
stream_context_get_default(['http' => ['timeout' => 4], 'own' => ['log' => STDERR, 'client' => new ArrayObject()]]);
the_pool()->reload();
$gate->send(true);
echo $earlier->await(), "\n", in_worker('default_options'), "\n";

stream_context_set_params(stream_context_get_default(), ['notification' => fn () => 'notified']);
echo in_worker(fn () => stream_context_get_params(stream_context_get_default())['notification']()), "\n";
?>
--EXPECT--
[]
{"http":{"timeout":3}}
{"http":{"timeout":3}}
{"http":{"timeout":4},"ssl":{"cafile":"ca.pem"},"own":{"client":{}}}
notified
