services:
    _defaults: { autowire: true, autoconfigure: true }
    App\: { resource: '../src/' }
    # Symfony's own logger writes to stderr, into the tests' output.
    logger: { class: Psr\Log\NullLogger }
