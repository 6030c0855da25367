<?php

if (!shell_exec('command -v go')) {
    exit('skip go is not installed');
}
