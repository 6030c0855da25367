framework:
    secret: '%env(APP_SECRET)%'
