<?php

if (!extension_loaded('pdo_sqlite') || !extension_loaded('mbstring')) {
    echo 'skip needs pdo_sqlite and mbstring';
}
