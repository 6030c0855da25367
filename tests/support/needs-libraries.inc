<?php

if (!is_file(__DIR__ . '/../../bridges/vendor/autoload.php')) {
    exit('skip needs the Composer packages that scripts/lib/install-libraries installs');
}
