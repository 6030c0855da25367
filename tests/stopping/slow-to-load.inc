<?php

final class SlowToLoad
{
    public static $state = 'half loaded';
}

$GLOBALS['pause']();
SlowToLoad::$state = 'ready';
