#include "base/platform.h"

#ifdef TP_HIREDIS_TLS

#include "remote/redis/tls.h"

#include <hiredis/hiredis_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

/* Returns null, or what is wrong. */
static const char *configure(SSL_CTX *settings, const tp_redis_address *address)
{
    SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION);
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER, NULL);
    if (!(address->ca[0] ? SSL_CTX_load_verify_locations(settings, address->ca, NULL)
                         : SSL_CTX_set_default_verify_paths(settings))) {
        return "the file that `ca` names cannot be read as PEM certificates";
    }
    if ((address->cert[0] || address->key[0]) &&
        (!SSL_CTX_use_certificate_chain_file(settings, address->cert) ||
         !SSL_CTX_use_PrivateKey_file(settings, address->key[0] ? address->key : address->cert, SSL_FILETYPE_PEM))) {
        return "the files that `cert` and `key` name cannot be read as a PEM certificate and its key";
    }
    return NULL;
}

/* hiredis's own set-up would accept a certificate for any host. */
static bool expect_host(SSL *session, const char *host)
{
    return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) ||
           (SSL_set1_host(session, host) && SSL_set_tlsext_host_name(session, host));
}

const char *tp_redis_start_tls(redisContext *context, const tp_redis_address *address)
{
    SSL_CTX *settings = SSL_CTX_new(TLS_client_method());
    const char *problem = settings ? configure(settings, address) : "memory ran out";
    SSL *session = problem ? NULL : SSL_new(settings);
    if (!session || !expect_host(session, address->host)) {
        problem = problem ? problem : "memory ran out";
    } else if (redisInitiateSSL(context, session) != REDIS_OK) {
        long verdict = SSL_get_verify_result(session);
        problem = verdict == X509_V_OK ? context->errstr : X509_verify_cert_error_string(verdict);
    } else {
        /* hiredis owns it now. */
        session = NULL;
    }
    SSL_free(session);
    SSL_CTX_free(settings);
    /* PHP's own openssl extension would report what is left here as its errors. */
    ERR_clear_error();
    return problem;
}

#endif
