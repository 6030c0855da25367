#include "remote/redis/address.h"

#include "engine/compat.h"

#include "ext/hash/php_hash.h"
#include "ext/hash/php_hash_sha.h"
#include "ext/standard/url.h"

#define DEFAULT_PORT 6379
#define DEFAULT_LEASE (5 * TP_SECOND)
#define DEFAULT_EXPIRY (86400 * TP_SECOND)
#define SHORTEST_SECRET 32
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FORM "must be like redis://[user:password@]host[:port][/db]?queue=NAME"

static bool skip(const char **text, const char *start)
{
    bool matches = strncmp(*text, start, strlen(start)) == 0;
    *text += matches ? strlen(start) : 0;
    return matches;
}

bool tp_redis_is_address(const char *text)
{
    return skip(&text, "redis://") || skip(&text, "rediss://");
}

/* Copies the text and resolves its percent escapes. False if it does not fit, or has a NUL. */
static bool decode(char *into, size_t capacity, const char *start, const char *end)
{
    size_t size = (size_t)(end - start);
    if (size >= capacity) {
        return false;
    }
    memcpy(into, start, size);
    into[size] = '\0';
    size = php_raw_url_decode(into, size);
    return size == strlen(into);
}

static bool is_name(const char *text)
{
    return *text && !text[strspn(text, NAME_CHARACTERS)];
}

static bool parse_number(const char **text, unsigned most, unsigned *number)
{
    size_t digits = strspn(*text, "0123456789");
    *number = digits <= 9 ? (unsigned)strtoul(*text, NULL, 10) : UINT_MAX;
    *text += digits;
    return digits && *number <= most;
}

static bool parse_seconds(const char *start, const char *end, double least, double most, tp_time *time)
{
    const char *stop = NULL;
    double seconds = zend_strtod(start, &stop);
    bool is_valid = stop == end && seconds >= least && seconds <= most;
    *time = is_valid ? tp_duration(seconds) : 0;
    return is_valid;
}

static const char *parse_option(const char *text, const char *end, tp_redis_address *address)
{
    if (skip(&text, "queue=")) {
        return decode(address->queue, sizeof(address->queue), text, end) && is_name(address->queue)
                   ? NULL
                   : "must have a queue name of 1 to 128 letters, digits and . _ - :";
    }
    if (skip(&text, "lease=")) {
        return parse_seconds(text, end, 0.5, 3600, &address->lease) ? NULL : "must have a lease of 0.5 to 3600 seconds";
    }
    if (skip(&text, "expiry=")) {
        return parse_seconds(text, end, 0.1, 31536000, &address->expiry)
                   ? NULL
                   : "must have an expiry of 0.1 to 31536000 seconds";
    }
    char *path = skip(&text, "ca=")     ? address->ca
                 : skip(&text, "cert=") ? address->cert
                 : skip(&text, "key=")  ? address->key
                                        : NULL;
    if (!path || !address->uses_tls) {
        return "can have only the options queue, lease and expiry, and with rediss:// also ca, cert and key";
    }
    return decode(path, sizeof(address->ca), text, end) ? NULL : "must have paths of at most 511 bytes";
}

/* Without a colon the text is the password, as it is for redis-cli. */
static bool parse_login(const char *text, const char *end, tp_redis_address *address)
{
    const char *colon = memchr(text, ':', (size_t)(end - text));
    return (!colon || decode(address->user, sizeof(address->user), text, colon)) &&
           decode(address->password, sizeof(address->password), colon ? colon + 1 : text, end);
}

static bool parse_place(const char *text, const char *end, tp_redis_address *address)
{
    bool is_bracketed = skip(&text, "[");
    const char *host_end = text + strcspn(text, is_bracketed ? "]?" : ":/?");
    if (!decode(address->host, sizeof(address->host), text, host_end) || !is_name(address->host)) {
        return false;
    }
    text = host_end;
    return (!is_bracketed || skip(&text, "]")) &&
           (!skip(&text, ":") || (parse_number(&text, UINT16_MAX, &address->port) && address->port)) &&
           (!skip(&text, "/") || text == end || parse_number(&text, INT_MAX, &address->database)) && text == end;
}

const char *tp_redis_parse(const char *text, tp_redis_address *address)
{
    *address = (tp_redis_address){.port = DEFAULT_PORT, .lease = DEFAULT_LEASE, .expiry = DEFAULT_EXPIRY};
    address->uses_tls = skip(&text, "rediss://");
    /* The last "?" and the last "@" before it count, so that a password needs no escapes for those. */
    const char *options = strrchr(text, '?');
    if (!options || (!address->uses_tls && !skip(&text, "redis://"))) {
        return FORM;
    }
    const char *at = zend_memrchr(text, '@', (size_t)(options - text));
    const char *problem = NULL;
    if ((at && !parse_login(text, at, address)) || !parse_place(at ? at + 1 : text, options, address)) {
        return FORM;
    }
    for (const char *end = options; !problem && *end; options = end) {
        end = options + 1 + strcspn(options + 1, "&");
        problem = parse_option(options + 1, end, address);
    }
    return problem || address->queue[0] ? problem : FORM;
}

const char *tp_redis_set_secret(tp_redis_address *address, tp_text secret)
{
    PHP_SHA256_CTX context;
    const char *start = secret.bytes;
    const char *end = start + secret.size;
    bool is_text = true;
    /* What an editor adds to a file does not count, so that it does not matter who reads the file, or how. */
    skip(&start, BYTE_ORDER_MARK);
    while (end > start && end[-1] && strchr(" \t\r\n", end[-1])) {
        end--;
    }
    for (const char *at = start; at < end; at++) {
        is_text &= *at >= ' ' && *at <= '~';
    }
    /* Random bytes may end in such a character by chance. */
    if ((is_text ? (size_t)(end - start) : secret.size) < SHORTEST_SECRET) {
        return "must have 32 bytes or more for a Redis address, as from `openssl rand -hex 32`";
    }
    PHP_SHA256Init(&context);
    PHP_SHA256Update(&context, (const unsigned char *)start, (size_t)(end - start));
    PHP_SHA256Final(address->secret, &context);
    return NULL;
}

void tp_redis_show(const tp_redis_address *address, char *shown, size_t size)
{
    char database[16] = "";
    bool is_bracketed = strchr(address->host, ':') != NULL;
    if (address->database) {
        (void)snprintf(database, sizeof(database), "/%u", address->database);
    }
    (void)snprintf(shown, size, "redis%s://%s%s%s:%u%s?queue=%s", address->uses_tls ? "s" : "", is_bracketed ? "[" : "",
                   address->host, is_bracketed ? "]" : "", address->port, database, address->queue);
}

const char *tp_redis_missing_library(const tp_redis_address *address)
{
#if !defined(TP_HIREDIS)
    (void)address;
    return "taskpool was built without hiredis. Install that (on Debian, libhiredis-dev), and build taskpool again";
#elif !defined(TP_HIREDIS_TLS)
    return address->uses_tls ? "taskpool was built without TLS. Install a hiredis that has hiredis_ssl, and OpenSSL's "
                               "headers (from Debian 13, libhiredis-dev and libssl-dev), and build taskpool again"
                             : NULL;
#else
    (void)address;
    return NULL;
#endif
}
