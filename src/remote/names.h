/*
 * Ids belong to one process, so a blob travels to a served pool under a name: a hash of its contents. The server uses
 * the name as the blob's id, and so finds the same code, Shared value or Local again in the next request.
 *
 * Two live Locals may be alike, so a Local's name also has its place among those. A blob that came from the other side
 * keeps its id as its name. A blob's name never changes.
 */
#ifndef TP_REMOTE_NAMES_H
#define TP_REMOTE_NAMES_H

#include "remote/envelope.h"

/*
 * Names all that the message refers to, or returns why it cannot cross. `client` identifies the submitting thread.
 * Another thread may call this for it.
 */
const char *tp_names_give(const tp_message *message, const void *client);
const char *tp_names_give_in_draft(const tp_draft *draft, const void *client);
/* `copy` has the bytes of a message whose blobs have names. This replaces their ids there with those names. */
void tp_names_replace_ids(const tp_message *message, uint8_t *copy);
/* Appends the names of the message's blobs. */
void tp_names_list(const tp_message *message, tp_buffer *names);

/* Appends an envelope in a transport's format. Returns where its copy of `bytes` is, or null if memory ran out. */
typedef uint8_t *tp_envelope_put(tp_buffer *out, const tp_envelope *envelope);
/* Appends the envelope with the message's bytes, and with names for its ids. */
void tp_names_put_message(tp_buffer *out, tp_envelope_put *put, tp_envelope *envelope, const tp_message *message);

#endif
