#include "code/partials.h"

#if PHP_VERSION_ID >= 80600

/* One entry of the engine's cache. The engine puts both headers into an arena that never shrinks, so they move here. */
typedef struct partial {
    zend_op_array code;
    /* The entry's key has the address of the called closure's code, so the entry holds that code. */
    zend_op_array called;
    struct partial *next;
} partial;

/* Code that makes partial applications. */
typedef struct {
    const uint32_t *references;
    /* The engine gives a partial application this same string as its file name, so its address identifies the maker. */
    zend_string *file;
    partial *partials;
} maker;

static _Thread_local struct {
    /* By the address of the file name. */
    HashTable *makers, *makers_at_end;
    /* The engine adds the called closure only after our hook, so the newest entry may still have it in the arena. */
    partial *newest;
    bool has_new_entries;
} state;

static maker *maker_of(const zend_op_array *code)
{
    return state.makers ? zend_hash_index_find_ptr(state.makers, (uintptr_t)code->filename >> 3) : NULL;
}

void tp_partials_watch(zend_op_array *code)
{
    if (maker_of(code)) {
        return;
    }
    zend_string *file = zend_string_init(ZSTR_VAL(code->filename), ZSTR_LEN(code->filename), false);
    zend_string_release(code->filename);
    code->filename = zend_string_copy(file);
    state.makers = state.makers ? state.makers : zend_new_array(0);
    zend_hash_index_add_mem(state.makers, (uintptr_t)file >> 3, &(maker){.references = code->refcount, .file = file},
                            sizeof(maker));
}

static void move_out_of_arena(zend_op_array *from, zend_op_array *to)
{
    *to = *from;
    if (CG(arena)->ptr == (char *)(from + 1)) {
        CG(arena)->ptr = (char *)from;
    }
}

static void finish_newest(void)
{
    static zend_op_array nothing;
    partial *entry = state.newest;
    state.newest = NULL;
    if (entry && entry->code.num_dynamic_func_defs) {
        move_out_of_arena(entry->code.dynamic_func_defs[0], &entry->called);
        entry->code.dynamic_func_defs[0] = &nothing;
    }
}

void tp_partials_on_compiled(zend_op_array *script)
{
    maker *made_by = !script->function_name && script->num_dynamic_func_defs == 1 ? maker_of(script) : NULL;
    if (!made_by) {
        return;
    }
    partial *entry = ecalloc(1, sizeof(*entry));
    move_out_of_arena(script->dynamic_func_defs[0], &entry->code);
    script->dynamic_func_defs[0] = &entry->code;
    /*
     * If this cache is on the heap, so is each closure's, and none comes from the arena. The engine frees this block
     * with the script, and from then on only tests the pointer.
     */
    entry->code.fn_flags |= ZEND_ACC_HEAP_RT_CACHE;
    ZEND_MAP_PTR_INIT(entry->code.run_time_cache, emalloc(sizeof(void *)));
    entry->next = made_by->partials;
    made_by->partials = entry;
    finish_newest();
    state.newest = entry;
    state.has_new_entries = true;
}

/* Must run before the engine destroys the entry's code, or the engine would free the cache's block a second time. */
static void clear_run_time_cache(partial *entry)
{
    ZEND_MAP_PTR_INIT(entry->code.run_time_cache, NULL);
}

static void remove_from_cache(partial *entry)
{
    Bucket *cached = NULL;
    clear_run_time_cache(entry);
    ZEND_HASH_FOREACH_BUCKET(&EG(partial_function_application_cache), cached)
    {
        if (Z_PTR(cached->val) == &entry->code) {
            zend_hash_del_bucket(&EG(partial_function_application_cache), cached);
            return;
        }
    }
    ZEND_HASH_FOREACH_END();
}

static void free_partials(partial *entry, bool are_cached)
{
    for (partial *next = NULL; entry; entry = next) {
        next = entry->next;
        if (are_cached) {
            remove_from_cache(entry);
        }
        destroy_op_array(&entry->called);
        efree(entry);
    }
}

static void free_maker(maker *gone, bool are_cached)
{
    free_partials(gone->partials, are_cached);
    zend_string_release(gone->file);
    efree(gone);
}

void tp_partials_forget(const zend_op_array *code)
{
    maker *gone = maker_of(code);
    /* A partial application has its maker's file name too. */
    if (gone && gone->references == code->refcount) {
        finish_newest();
        zend_hash_index_del(state.makers, (uintptr_t)gone->file >> 3);
        free_maker(gone, true);
    }
}

void tp_partials_release_called_code(void)
{
    if (TP_LIKELY(!state.has_new_entries)) {
        return;
    }
    state.has_new_entries = false;
    finish_newest();
    /* The entries are gathered first and freed afterwards, because freeing one can free another maker. */
    partial *unused = NULL;
    maker *each = NULL;
    ZEND_HASH_FOREACH_PTR (state.makers, each) {
        /* A closure of the maker may have noted an entry's address in its run-time cache. */
        for (partial **link = &each->partials; *link && *each->references == 1;) {
            partial *entry = *link;
            if (entry->called.opcodes) {
                *link = entry->next;
                entry->next = unused;
                unused = entry;
            } else {
                link = &entry->next;
            }
        }
    }
    ZEND_HASH_FOREACH_END();
    free_partials(unused, true);
}

void tp_partials_end_request(void)
{
    if (!state.makers) {
        return;
    }
    finish_newest();
    maker *each = NULL;
    ZEND_HASH_FOREACH_PTR (state.makers, each) {
        for (partial *entry = each->partials; entry; entry = entry->next) {
            clear_run_time_cache(entry);
        }
    }
    ZEND_HASH_FOREACH_END();
    state.makers_at_end = state.makers;
    state.makers = NULL;
    state.has_new_entries = false;
}

void tp_partials_after_request(void)
{
    maker *each = NULL;
    /* After a fatal error the engine's structures may be inconsistent, so they are left to go with the whole heap. */
    if (state.makers_at_end && !CG(unclean_shutdown)) {
        ZEND_HASH_FOREACH_PTR (state.makers_at_end, each) {
            free_maker(each, false);
        }
        ZEND_HASH_FOREACH_END();
        zend_array_destroy(state.makers_at_end);
    }
    memset(&state, 0, sizeof(state));
}

#else

void tp_partials_watch(zend_op_array *code)
{
    (void)code;
}

void tp_partials_on_compiled(zend_op_array *script)
{
    (void)script;
}

void tp_partials_forget(const zend_op_array *code)
{
    (void)code;
}

void tp_partials_release_called_code(void)
{
}

void tp_partials_end_request(void)
{
}

void tp_partials_after_request(void)
{
}

#endif
