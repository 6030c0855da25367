#include "remote/redis/signature.h"

#include "remote/blobs.h"

#define BLOCK_SIZE 64
#define HEADER_SIZE (TP_DIGEST_SIZE + sizeof(tp_time))

static void start_with_key(PHP_SHA256_CTX *context, const uint8_t key[TP_DIGEST_SIZE], uint8_t pad)
{
    uint8_t block[BLOCK_SIZE];
    for (size_t i = 0; i < sizeof(block); i++) {
        block[i] = (i < TP_DIGEST_SIZE ? key[i] : 0) ^ pad;
    }
    PHP_SHA256Init(context);
    PHP_SHA256Update(context, block, sizeof(block));
}

static void set_key(tp_signer *signer, const uint8_t key[TP_DIGEST_SIZE])
{
    start_with_key(&signer->inner, key, 0x36);
    start_with_key(&signer->outer, key, 0x5c);
}

/* Kind 0 is for deriving keys and names. */
static void sign(const tp_signer *signer, uint8_t kind, uint64_t owner, tp_text text, uint8_t code[TP_DIGEST_SIZE])
{
    PHP_SHA256_CTX context = signer->inner;
    PHP_SHA256Update(&context, &kind, sizeof(kind));
    PHP_SHA256Update(&context, (const uint8_t *)&owner, sizeof(owner));
    PHP_SHA256Update(&context, (const uint8_t *)text.bytes, text.size);
    PHP_SHA256Final(code, &context);
    context = signer->outer;
    PHP_SHA256Update(&context, code, TP_DIGEST_SIZE);
    PHP_SHA256Final(code, &context);
}

uint64_t tp_signer_init(tp_signer *signer, const tp_redis_address *address, tp_text redis_life, tp_time redis_time)
{
    char build[128];
    char scope[512];
    uint8_t code[TP_DIGEST_SIZE];
    tp_describe_build(build);
    (void)snprintf(scope, sizeof(scope), "%s\n%s\n%.*s", address->queue, build, (int)TP_MIN(redis_life.size, 128),
                   redis_life.bytes);
    set_key(signer, address->secret);
    sign(signer, 0, address->database, tp_text_of(scope), code);
    set_key(signer, code);
    signer->clock_offset = redis_time - tp_now();
    signer->expiry = address->expiry;
    sign(signer, 0, 0, tp_text_of("group"), code);
    return tp_cursor_handle_id(&(tp_cursor){code});
}

uint8_t *tp_signed_add(tp_buffer *entry, const tp_envelope *envelope)
{
    static const uint8_t blank[HEADER_SIZE + sizeof(uint32_t)];
    tp_buffer_put(entry, blank, entry->size ? sizeof(uint32_t) : sizeof(blank));
    size_t start = entry->size;
    tp_envelope_write(entry, envelope);
    if (entry->failed) {
        return NULL;
    }
    memcpy(entry->bytes + start - sizeof(uint32_t), &(uint32_t){(uint32_t)(entry->size - start)}, sizeof(uint32_t));
    return entry->bytes + entry->size - envelope->bytes.size;
}

static tp_text after(tp_text text, size_t size)
{
    return (tp_text){text.bytes + size, text.size - size};
}

void tp_signed_seal(const tp_signer *signer, tp_signed_kind kind, uint64_t owner, tp_buffer *entry)
{
    tp_time expires_at = kind == TP_SIGNED_BLOB ? TP_NEVER : tp_now() + signer->clock_offset + signer->expiry;
    if (!entry->failed) {
        memcpy(entry->bytes + TP_DIGEST_SIZE, &expires_at, sizeof(expires_at));
        sign(signer, (uint8_t)kind, owner, after(tp_buffer_text(entry), TP_DIGEST_SIZE), entry->bytes);
    }
}

const char *tp_signed_open(const tp_signer *signer, tp_signed_kind kind, uint64_t owner, tp_text entry,
                           tp_text *envelopes)
{
    uint8_t code[TP_DIGEST_SIZE];
    volatile uint8_t difference = entry.size < HEADER_SIZE;
    tp_time expires_at = 0;
    if (!difference) {
        sign(signer, (uint8_t)kind, owner, after(entry, TP_DIGEST_SIZE), code);
        /* Every byte is compared, so that the time taken says nothing about the right code. */
        for (size_t i = 0; i < sizeof(code); i++) {
            difference |= code[i] ^ (uint8_t)entry.bytes[i];
        }
    }
    if (difference) {
        return "its signature is wrong";
    }
    memcpy(&expires_at, entry.bytes + TP_DIGEST_SIZE, sizeof(expires_at));
    *envelopes = after(entry, HEADER_SIZE);
    return tp_now() + signer->clock_offset < expires_at ? NULL : "it has expired";
}

bool tp_signed_next(tp_text *envelopes, tp_envelope *envelope)
{
    uint32_t size = 0;
    if (envelopes->size < sizeof(size)) {
        return false;
    }
    memcpy(&size, envelopes->bytes, sizeof(size));
    tp_text rest = after(*envelopes, sizeof(size));
    if (size > rest.size || tp_envelope_parse((tp_text){rest.bytes, size}, envelope)) {
        return false;
    }
    *envelopes = after(rest, size);
    return true;
}

/* Returns the slot that has the code, or the empty one where it belongs. */
static uint64_t *find(uint64_t *table, uint64_t code)
{
    size_t index = (size_t)(code >> 1) % TP_SEEN_SLOTS;
    while (table[index] && table[index] != code) {
        index = (index + 1) % TP_SEEN_SLOTS;
    }
    return &table[index];
}

/* Codes are odd. */
static uint64_t code_of(tp_text entry)
{
    return tp_cursor_handle_id(&(tp_cursor){(const uint8_t *)entry.bytes}) | 1;
}

/* The tables take turns. Once one is half full, the other is emptied and filled next. */
bool tp_seen_add(tp_seen_entries *seen, tp_text entry)
{
    uint64_t code = code_of(entry);
    uint64_t *newer = seen->tables[seen->count / (TP_SEEN_SLOTS / 2) % 2];
    if (*find(seen->tables[0], code) || *find(seen->tables[1], code)) {
        return false;
    }
    if (seen->count++ % (TP_SEEN_SLOTS / 2) == 0) {
        memset(newer, 0, sizeof(seen->tables[0]));
    }
    *find(newer, code) = code;
    return true;
}

void tp_seen_remove(tp_seen_entries *seen, tp_text entry)
{
    for (size_t i = 0; i < TP_COUNT_OF(seen->tables); i++) {
        uint64_t *slot = find(seen->tables[i], code_of(entry));
        /* The slot stays in use, so that the codes behind it are still found. */
        *slot = *slot ? 2 : 0;
    }
}
