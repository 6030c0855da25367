<?php

final class LoadedLate
{
}
