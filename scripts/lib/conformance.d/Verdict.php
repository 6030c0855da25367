<?php

declare(strict_types=1);

namespace Conformance;

enum Verdict
{
    case Agrees;
    case Differs;
    case Crashes;
    case Excluded;
}
