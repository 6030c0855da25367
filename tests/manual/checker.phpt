--TEST--
The check of the manual's examples reports wrong output, unstated output and a failure
--FILE--
<?php

require __DIR__ . '/checker.inc';

$page = <<<'MARKDOWN'
```php
<?php // named.php
const ANSWER = 42;
```

- Indented, with a part that varies:

  ```php
  require 'named.php';
  echo ANSWER, ' in process ', getmypid(), "\n";
  ```

  ```text
  42 in process …
  ```

```php
echo "one\ntwo\n";
```

```text
o…
```

```php
echo 'unstated';
```

This sentence keeps the next block from being the output.

```text
unstated
```

```php
exit(3);
```

```php not-run
echo 'left out';
```
MARKDOWN;
echo check_page('page.md', $page), " ran\n";
?>
--EXPECT--
page.md:17 should print
o…
but printed
one
two
page.md:25 should print
(nothing)
but printed
unstated
page.md:35 should print
(nothing)
but printed

[status 3]
5 ran
