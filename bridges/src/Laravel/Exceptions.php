<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Closure;
use Illuminate\Translation\ArrayLoader;
use Illuminate\Translation\Translator;
use Illuminate\Validation\ValidationException;
use Illuminate\Validation\Validator;
use ReflectionProperty;

/** @internal */
final class Exceptions
{
    /**
     * Calls the task. A ValidationException has its errors in a validator that holds the container, so it would arrive
     * without them. It gets a validator that has only the outcome.
     */
    public static function detaching(Closure $task): mixed
    {
        try {
            return $task();
        } catch (ValidationException $error) {
            $plain = new Validator(new Translator(new ArrayLoader(), app()->getLocale()), [], []);
            $plain->errors()->merge($error->validator->errors());
            (new ReflectionProperty($plain, 'failedRules'))->setValue($plain, $error->validator->failed());
            $error->validator = $plain;
            throw $error;
        }
    }
}
