--TEST--
go tool pprof shows a 3:1 burn as 75% and 25%
--EXTENSIONS--
taskpool
--SKIPIF--
<?php require __DIR__ . '/needs_go.inc'; ?>
--FILE--
<?php
require __DIR__ . '/profile.inc';

$top = go_pprof(profile_of('burn_three_to_one', [rounds_for(1.0)]), '-top');
var_dump(str_contains($top, "Type: cpu\n"));
foreach (['heavy' => 75, 'light' => 25] as $function => $percent) {
    preg_match("/([\d.]+)% +$function$/m", $top, $cumulative) or print $top;
    expect_between($function, $cumulative[1], $percent - 5, $percent + 5);
}
?>
--EXPECT--
bool(true)
heavy: ok
light: ok
