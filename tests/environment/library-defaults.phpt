--TEST--
Tasks get the defaults that the submitter set through mbstring and libxml
--SKIPIF--
<?php

if (!extension_loaded('mbstring') || !extension_loaded('simplexml')) {
    exit('skip needs mbstring and simplexml');
}
?>
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/../values/compare.inc';

function defaults()
{
    $mbstring = [mb_strlen("\u{e9}"), mb_detect_order(), mb_substitute_character(), mb_http_output()];
    return json_encode([...$mbstring, libxml_use_internal_errors()]) . "\n";
}

class Entities
{
    public function install()
    {
        libxml_set_external_entity_loader([$this, 'load']);
    }

    private function load()
    {
        return fopen('data://text/plain,from the loader', 'r');
    }
}

class ContextReporter
{
    public $context;

    public function url_stat()
    {
        return [];
    }

    public function stream_open()
    {
        echo json_encode(stream_context_get_options($this->context)), "\n";
        return false;
    }
}

// The fresh worker starts with the latest defaults, and must go back for the earlier task.
$gate = new Channel(1);
$blocker = the_pool()->submit(fn () => $gate->recv());
$earlier = the_pool()->submit('defaults');
mb_internal_encoding('ISO-8859-1');
mb_detect_order('UTF-8, SJIS');
mb_substitute_character('none');
mb_http_output('EUC-JP');
libxml_use_internal_errors(true);
the_pool()->reload();
$gate->send(true);
echo $earlier->await(), in_worker('defaults');
var_dump(in_worker(fn () => [simplexml_load_string('<open>'), count(libxml_get_errors()) > 0]) === [false, true]);

libxml_use_internal_errors(false);
mb_substitute_character(0x2a);
echo in_worker('defaults');

stream_wrapper_register('report', ContextReporter::class);
libxml_set_streams_context(stream_context_create(['report' => ['for' => 'libxml']]));
in_worker(fn () => @simplexml_load_file('report://file'));

(new Entities())->install();
$xml = '<!DOCTYPE a [<!ENTITY e SYSTEM "entity">]><a>&e;</a>';
echo in_worker(fn () => (string) simplexml_load_string($xml, options: LIBXML_NOENT)), "\n";
libxml_set_external_entity_loader(null);
var_dump(in_worker('libxml_get_external_entity_loader'));
?>
--EXPECT--
[1,["ASCII","UTF-8"],63,"UTF-8",false]
[2,["UTF-8","SJIS"],"none","EUC-JP",true]
bool(true)
[2,["UTF-8","SJIS"],42,"EUC-JP",false]
{"report":{"for":"libxml"}}
from the loader
NULL
