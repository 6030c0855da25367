#include "worker/served.h"

#include "code/source.h"
#include "value/shared.h"

/* A worker keeps each Shared value that it has read, so it starts afresh once this much of that is of no more use. */
#define MOST_UNUSED_SHARED ((int64_t)64 << 20)

typedef struct {
    tp_time queued_at;
    size_t sources_size;
} trailer;

static _Thread_local struct {
    /* As the first client's task found them. */
    tp_served_settings settings;
    uint64_t environment_id;
    bool is_stale;
} server;

bool tp_served_mark(tp_message *arguments, tp_time queued_at)
{
    tp_draft end;
    uint64_t last = 0;
    tp_draft_init(&end, TP_MEM_ARGUMENTS);
    for (size_t i = 0; i < tp_message_handle_count(arguments); i++) {
        const tp_handle *handle = tp_message_handle(arguments, i);
        if (handle->kind == TP_HANDLE_BLOB && ((const tp_blob *)handle)->role == TP_BLOB_SOURCE && handle->id != last) {
            last = handle->id;
            TP_BUFFER_PUT_VALUE(&end.bytes, last);
        }
    }
    trailer fixed = {queued_at, end.bytes.size};
    TP_BUFFER_PUT_VALUE(&end.bytes, fixed);
    tp_task_options_mark_served((uint8_t *)tp_message_bytes(arguments));
    bool is_marked = tp_message_extend(arguments, &end);
    tp_draft_clear(&end);
    return is_marked;
}

static trailer trailer_of(const tp_job *job)
{
    trailer fixed;
    memcpy(&fixed, job->bytes + job->size - sizeof(fixed), sizeof(fixed));
    return fixed;
}

tp_time tp_served_queued_at(const tp_job *job)
{
    return trailer_of(job).queued_at;
}

static void read_zone(zval *zone)
{
    if (!tp_call_builtin("date_default_timezone_get", zone, 0, NULL)) {
        ZVAL_NULL(zone);
    }
}

static void read_directory(zval *directory)
{
    char path[MAXPATHLEN];
    ZVAL_STRING(directory, VCWD_GETCWD(path, sizeof(path)) ? path : "");
}

static void read_settings(tp_served_settings *settings)
{
    const zend_ini_entry *entry = NULL;
    settings->ini = zend_new_array(0);
    if (EG(modified_ini_directives)) {
        ZEND_HASH_FOREACH_PTR (EG(modified_ini_directives), entry) {
            zval value;
            ZVAL_STR(&value, entry->value ? zend_string_copy(entry->value) : ZSTR_EMPTY_ALLOC());
            zend_hash_add_new(settings->ini, entry->name, &value);
        }
        ZEND_HASH_FOREACH_END();
    }
    read_zone(&settings->zone);
    read_directory(&settings->directory);
    settings->error_level = EG(error_reporting);
}

static void free_settings(tp_served_settings *settings)
{
    if (settings->ini) {
        zend_array_destroy(settings->ini);
    }
    zval_ptr_dtor(&settings->zone);
    zval_ptr_dtor(&settings->directory);
    *settings = (tp_served_settings){0};
}

bool tp_served_begin(tp_worker *worker, const tp_job *job)
{
    tp_run *run = &worker->run;
    size_t size = trailer_of(job).sources_size;
    size_t start = job->size - sizeof(trailer) - size;
    if (!server.settings.ini || server.environment_id != job->environment->id) {
        tp_served_end_request();
        read_settings(&server.settings);
        server.environment_id = job->environment->id;
    }
    run->result.metrics.argument_bytes = (int64_t)start;
    zend_string *problem = tp_sources_enter((tp_text){(const char *)job->bytes + start, size}, &server.is_stale);
    if (problem) {
        run->result.phase = TP_REFUSED;
        tp_buffer_printf(&run->summary, "The task cannot be transferred: %s", ZSTR_VAL(problem));
        zend_string_release(problem);
    }
    return !problem && !EG(exception);
}

/* Returns the name of a setting that is modified now and is not among `wanted`, or null. */
static zend_string *find_added_setting(const HashTable *wanted)
{
    zend_string *name = NULL;
    if (EG(modified_ini_directives)) {
        ZEND_HASH_FOREACH_STR_KEY (EG(modified_ini_directives), name) {
            if (!zend_hash_exists(wanted, name)) {
                return name;
            }
        }
        ZEND_HASH_FOREACH_END();
    }
    return NULL;
}

/* False if PHP refuses to change a setting back, as it does for open_basedir. */
static bool restore_ini(HashTable *wanted)
{
    zend_string *name = NULL;
    zval *value = NULL;
    bool is_restored = true;
    while (is_restored && (name = find_added_setting(wanted))) {
        is_restored = zend_restore_ini_entry(name, ZEND_INI_STAGE_RUNTIME) == SUCCESS &&
                      !zend_hash_exists(EG(modified_ini_directives), name);
    }
    ZEND_HASH_FOREACH_STR_KEY_VAL (wanted, name, value) {
        const zend_string *now = ((zend_ini_entry *)zend_hash_find_ptr(EG(ini_directives), name))->value;
        if (!zend_string_equals(now ? now : ZSTR_EMPTY_ALLOC(), Z_STR_P(value))) {
            is_restored &=
                zend_alter_ini_entry_ex(name, Z_STR_P(value), ZEND_INI_USER, ZEND_INI_STAGE_RUNTIME, true) == SUCCESS;
        }
    }
    ZEND_HASH_FOREACH_END();
    return is_restored;
}

static bool restore(void (*read)(zval *), const char *setter, zval *wanted)
{
    zval now;
    zval result;
    read(&now);
    bool is_restored =
        zend_is_identical(&now, wanted) || (tp_call_builtin(setter, &result, 1, wanted) && Z_TYPE(result) == IS_TRUE);
    zval_ptr_dtor(&now);
    return is_restored;
}

static bool apply_settings(tp_served_settings *settings)
{
    tp_this_worker->is_quiet = true;
    bool is_applied = restore_ini(settings->ini);
    EG(error_reporting) = settings->error_level;
    is_applied &= restore(read_zone, "date_default_timezone_set", &settings->zone);
    is_applied &= restore(read_directory, "chdir", &settings->directory);
    tp_this_worker->is_quiet = false;
    return is_applied;
}

void tp_served_pause(tp_served_settings *own)
{
    if (server.settings.ini) {
        read_settings(own);
        server.is_stale |= !apply_settings(&server.settings);
    }
}

void tp_served_resume(tp_served_settings *own)
{
    if (own->ini) {
        apply_settings(own);
        free_settings(own);
    }
}

bool tp_served_end(void)
{
    tp_sources_leave();
    return !server.settings.ini || (apply_settings(&server.settings) && !server.is_stale &&
                                    !(tp_shared_held_has_grown() && tp_shared_unused_exceeds(MOST_UNUSED_SHARED)));
}

void tp_served_end_request(void)
{
    tp_sources_leave();
    free_settings(&server.settings);
    server.is_stale = false;
}
