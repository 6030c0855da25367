#include "worker/identity.h"

#ifdef PHP_WIN32

void tp_identity_apply(const zend_string *wanted)
{
    (void)wanted;
}

#else

#include <grp.h>

#include "base/process.h"
#include "worker/state.h"

#define ROOT 0
/* EX_NOPERM. */
#define EXIT_NO_PERMISSION 77

/* The submitter's ids when they were last applied. They outlast a request, as the process's own do. */
static zend_string *previous;

static const uint32_t *ids_in(const zend_string *identity)
{
    return (const uint32_t *)ZSTR_VAL(identity);
}

static size_t count_of(const zend_string *identity)
{
    return ZSTR_LEN(identity) / sizeof(uint32_t);
}

static bool has_id(const zend_string *identity, bool is_user, uint32_t id)
{
    size_t end = is_user ? TP_REAL_GROUP : count_of(identity);
    for (size_t i = is_user ? TP_REAL_USER : TP_REAL_GROUP; i < end; i++) {
        if (ids_in(identity)[i] == id) {
            return true;
        }
    }
    return false;
}

static zend_string *own_identity(void)
{
    HashTable *state = tp_state_read(TP_STATE_IDENTITY);
    zend_string *own = zend_string_copy(Z_STR_P(zend_hash_str_find(state, ZEND_STRL("ids"))));
    zend_array_release(state);
    return own;
}

/* Any of these calls may fail, so the caller checks the ids that result. */
static void change_to(const zend_string *wanted)
{
    const uint32_t *ids = ids_in(wanted);
    size_t count = count_of(wanted) - TP_OTHER_GROUPS;
    gid_t *groups = safe_emalloc(count + 1, sizeof(gid_t), 0);
    for (size_t i = 0; i < count; i++) {
        groups[i] = ids[TP_OTHER_GROUPS + i];
    }
    /* Only root may set the groups, so the user comes last. */
    (void)!seteuid(ROOT);
    (void)!setgroups((int)count, groups);
    (void)!setregid(ids[TP_REAL_GROUP], ids[TP_EFFECTIVE_GROUP]);
    (void)!setreuid(ids[TP_REAL_USER], ids[TP_EFFECTIVE_USER]);
    efree(groups);
}

static bool keeps_given_up_id(const zend_string *wanted)
{
    /*
     * If `wanted` still has root, nothing was given up: the task is older than the change that this process has made.
     */
    if (!previous || has_id(wanted, true, ROOT)) {
        return false;
    }
    zend_string *own = own_identity();
    bool keeps = false;
    for (size_t i = 0; i < count_of(own); i++) {
        bool is_user = i < TP_REAL_GROUP;
        keeps |= has_id(previous, is_user, ids_in(own)[i]) && !has_id(wanted, is_user, ids_in(own)[i]);
    }
    zend_string_release(own);
    return keeps;
}

void tp_identity_apply(const zend_string *wanted)
{
    zend_string *own = own_identity();
    if (!zend_string_equals(own, wanted)) {
        change_to(wanted);
        if (keeps_given_up_id(wanted)) {
            (void)fputs("taskpool: this worker process cannot give up a user or group as its submitter has\n", stderr);
            tp_process_exit(EXIT_NO_PERMISSION);
        }
    }
    zend_string_release(own);
    if (previous) {
        zend_string_release(previous);
    }
    previous = zend_string_init(ZSTR_VAL(wanted), ZSTR_LEN(wanted), true);
}

#endif
