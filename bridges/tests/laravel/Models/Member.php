<?php

namespace App\Models;

use Illuminate\Support\Facades\Context;

/** A model whose boot adds a listener, and a scope that depends on the context. */
final class Member extends \Illuminate\Database\Eloquent\Model
{
    protected $table = 'users';
    protected $fillable = ['name'];

    protected static function booted(): void
    {
        self::saving(function (self $member) {
            $member->email = "$member->name@example.com";
            $member->password .= 'x';
        });
        if ($name = Context::get('only')) {
            self::addGlobalScope('only', fn ($query) => $query->where('name', $name));
        }
    }
}
