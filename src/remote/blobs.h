/*
 * What both ends of a connection do with envelopes: turn them into blobs and messages, and check what may cross. Any
 * thread may call these functions.
 */
#ifndef TP_REMOTE_BLOBS_H
#define TP_REMOTE_BLOBS_H

#include "base/map.h"
#include "remote/envelope.h"

/* How far Locals may capture Locals. */
#define TP_DEEPEST_BLOB 64
#define TP_TOO_LARGE "it is larger than 256 MiB, which is the most that a served pool's messages can be"

/* The text of a HELLO. Closures travel as opcodes, so both ends must have the same one. */
void tp_describe_build(char build[128]);

static inline tp_blob_role tp_blob_role_of(const tp_blob *blob)
{
    return blob->category == TP_MEM_SHARED ? TP_BLOB_SHARED : blob->role;
}

/* Why a handle that is this deep inside a message cannot cross, or null. It does not look at the handle's own. */
const char *tp_blob_refusal(const tp_handle *handle, unsigned depth);

/*
 * `received` maps names to the blobs that the peer has sent, and keeps them alive. This adds the blob of a BLOB, and
 * returns it. Null if it needs a blob that was not sent, or if memory ran out.
 */
tp_blob *tp_blobs_receive(tp_map *received, const tp_envelope *envelope);
/* Adds the blob that this process has under that name, and returns it; or null. */
tp_blob *tp_blobs_find(tp_map *received, uint64_t name);
/* Makes a message of the envelope's bytes and names. It fails as tp_blobs_receive() does. */
bool tp_blobs_unpack(const tp_map *received, const tp_envelope *envelope, tp_category category, tp_message *message);
void tp_blobs_release(tp_map *received);

#endif
