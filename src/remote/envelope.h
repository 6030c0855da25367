/*
 * An envelope is one thing that a client and a served pool say to each other. This module writes and parses envelopes,
 * and knows nothing of what carries them; wire.h puts them on a socket. It uses no PHP headers.
 *
 * The parser trusts nothing. But a task's bytes and a blob's are code and values for the decoder, which does trust
 * them: whoever may connect may run code anyway.
 *
 * A client sends HELLO, and gets WELCOME or REFUSAL. Each TASK is then answered by one final END, in any order. A blob
 * is sent before the first envelope that names it. The server keeps a task until the client has SEEN its final END, so
 * until then a later TASK may name it as an input.
 */
#ifndef TP_REMOTE_ENVELOPE_H
#define TP_REMOTE_ENVELOPE_H

#include "sched/task.h"

/* The largest task, outcome or blob, with its label and its names. */
#define TP_LARGEST_PAYLOAD ((size_t)256 << 20)
#define TP_LARGEST_ENVELOPE (TP_LARGEST_PAYLOAD + 1024)
/* A client sends no further task while those that have no final END cost this much. */
#define TP_CLIENT_WINDOW ((size_t)128 << 20)
/* What a task or an END costs beyond its bytes. */
#define TP_RECORD_COST 512

/* The first four keep their numbers and fields in every version, so that any client can be told what differs. */
typedef enum {
    /* `bytes` describes the client's build. */
    TP_ENVELOPE_HELLO,
    /* Instead of HELLO. It asks for a REPORT in JSON, or with `flags` 1 for Prometheus's text. */
    TP_ENVELOPE_STATUS,
    TP_ENVELOPE_REPORT,
    /* `bytes` says why the server now hangs up. */
    TP_ENVELOPE_REFUSAL,
    TP_ENVELOPE_WELCOME,
    /* Either side. `id` is the blob's name, and `flags` its tp_blob_role. */
    TP_ENVELOPE_BLOB,
    /* Whether the server has the blob `id`. If so, the ANSWER's `flags` are 1, and the blob counts as sent. */
    TP_ENVELOPE_ASK,
    TP_ENVELOPE_ANSWER,
    /* No blob counts as sent any more. */
    TP_ENVELOPE_FORGET,
    TP_ENVELOPE_TASK,
    TP_ENVELOPE_END,
    /* `seen` is the number of final ENDs that the client has read. */
    TP_ENVELOPE_SEEN,
    TP_ENVELOPE_CANCEL,
    TP_ENVELOPE_SPLIT,
    /* Asks for COUNTS, whose `items` are those of the client that are running. */
    TP_ENVELOPE_COUNT,
    TP_ENVELOPE_COUNTS,
    /* The client's Pool is gone, so the server logs the failures that the client has not `seen`. */
    TP_ENVELOPE_DROP,
    /* The client is about to hang up, and its tasks are to run on. */
    TP_ENVELOPE_DETACH,
    /* The server is shutting down. It still takes tasks until the client sends LAST. */
    TP_ENVELOPE_CLOSING,
    TP_ENVELOPE_LAST,
    TP_ENVELOPE_KINDS,
} tp_envelope_kind;

enum {
    /* In WELCOME, as in submit/hold.h. */
    TP_WELCOME_FORBIDS_BATCHES = 1,
    TP_WELCOME_FORBIDS_ITERATOR_BATCHES = 2,
    TP_WELCOME_PREFERS_NO_BATCHES = 4,
    TP_TASK_LABEL_IS_GIVEN = 1,
    /* An END that is not final tells of a stopped task whose worker is still unwinding it. */
    TP_END_IS_FINAL = 1,
    TP_END_HAS_STARTED = 2,
    /* The task failed because an input did, whose `label` and `timeout` the END has. */
    TP_END_HAS_ORIGIN = 4,
};

/* Each kind uses only some of the fields; envelope.c lists them. The texts are borrowed. */
typedef struct {
    tp_envelope_kind kind;
    uint64_t id, flags, seen, items, priority, backoff, retries, retried_phases, phase, worker, timeout, workers,
        restarts;
    /* `names` has a uint64_t for each blob that `bytes` needs, and `inputs` a tp_named_input for each input. */
    tp_text label, names, inputs, metrics, bytes;
} tp_envelope;

typedef struct {
    /* The input's task, and the rest as in tp_input. */
    uint64_t id, slot;
    tp_time timeout;
} tp_named_input;

/* The envelope's `bytes` come last. */
void tp_envelope_write(tp_buffer *out, const tp_envelope *envelope);
/* Returns null, or what is wrong with the input. The envelope then points into the input. */
const char *tp_envelope_parse(tp_text input, tp_envelope *envelope);

static inline size_t tp_envelope_payload_size(const tp_envelope *envelope)
{
    return envelope->label.size + envelope->names.size + envelope->inputs.size + envelope->bytes.size;
}

static inline size_t tp_envelope_cost(const tp_envelope *envelope)
{
    return tp_envelope_payload_size(envelope) + TP_RECORD_COST;
}

static inline tp_text tp_buffer_text(const tp_buffer *buffer)
{
    return (tp_text){(const char *)buffer->bytes, buffer->size};
}

static inline tp_text tp_message_text(const tp_message *message)
{
    return (tp_text){(const char *)tp_message_bytes(message), tp_message_size(message)};
}

#endif
