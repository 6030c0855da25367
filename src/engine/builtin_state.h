/*
 * What usort(), serialize() and their relatives keep in globals while they call PHP code. The engine does not exchange
 * it when fibers switch, so two fibers that are inside such calls overwrite each other's.
 */
#ifndef TP_ENGINE_BUILTIN_STATE_H
#define TP_ENGINE_BUILTIN_STATE_H

#include "engine/compat.h"

#include "ext/standard/basic_functions.h"

/* All zeros is the state of code that is in no such call. */
typedef struct {
    zend_fcall_info comparison;
    zend_fcall_info_cache comparison_cache;
    struct php_serialize_data *serialize_data;
    struct php_unserialize_data *unserialize_data;
    unsigned serialize_lock, serialize_level, unserialize_level;
} tp_builtin_state;

/* Exchanges the thread's state with this one. */
static inline void tp_builtin_state_swap(tp_builtin_state *other)
{
    tp_builtin_state own = {BG(user_compare_fci), BG(user_compare_fci_cache), BG(serialize).data,
                            BG(unserialize).data, BG(serialize_lock),         BG(serialize).level,
                            BG(unserialize).level};
    BG(user_compare_fci) = other->comparison;
    BG(user_compare_fci_cache) = other->comparison_cache;
    BG(serialize).data = other->serialize_data;
    BG(unserialize).data = other->unserialize_data;
    BG(serialize_lock) = other->serialize_lock;
    BG(serialize).level = other->serialize_level;
    BG(unserialize).level = other->unserialize_level;
    *other = own;
}

#endif
