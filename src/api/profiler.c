#include "api/profiler.h"

#include "api/pool.h"
#include "api/profile.h"
#include "observe/sampler.h"
#include "submit/own_pool.h"

#define SHORTEST_PERIOD 0.0001
#define LONGEST_PERIOD 3600.0

typedef struct {
    /* Null once the profiler has stopped. */
    tp_profile *profile;
    tp_time period, started_at, calendar_start;
    bool wall_clock, folded;
    zend_string *path;
    zend_object std;
} profiler;

static zend_object_handlers handlers;
/* The profiler from startAll(), or null. It is not a counted reference, so the profiler clears it when it stops. */
static _Thread_local profiler *samples_all;
/* The profilers whose profiles are saved at the end of the request. */
static _Thread_local HashTable *to_save;

void tp_profiler_include(tp_hold *hold)
{
    if (samples_all) {
        tp_pool_sample_into(tp_own_pool_of(hold), samples_all->profile, samples_all->period, samples_all->wall_clock);
    }
}

static tp_profile *stop(profiler *self)
{
    tp_profile *profile = self->profile;
    self->profile = NULL;
    samples_all = samples_all == self ? NULL : samples_all;
    TP_LIST_FOREACH (tp_holds(), node) {
        tp_hold *hold = (tp_hold *)node;
        if (profile && tp_own_pool_of(hold) && tp_own_pool_of(hold)->profile == profile && tp_hold_is_alive(hold)) {
            tp_pool_sample_into(tp_own_pool_of(hold), NULL, 0, false);
        }
    }
    if (profile) {
        tp_profile_set_span(profile, self->calendar_start, tp_now() - self->started_at);
    }
    return profile;
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

static profiler *begin(zval *object, uint32_t period_position, double period, zend_object *clock, bool is_taken)
{
    if (!(period >= SHORTEST_PERIOD && period <= LONGEST_PERIOD)) {
        zend_argument_value_error(period_position, "must be between 0.0001 and 3600 seconds");
        return NULL;
    }
    if (is_taken) {
        zend_throw_error(NULL, "Another profiler is sampling already");
        return NULL;
    }
    ZVAL_OBJ(object, create(tp_classes.profiler));
    profiler *self = TP_OBJECT_OF(profiler, Z_OBJ_P(object));
    self->period = tp_duration(period + 0.5e-9);
    self->wall_clock = tp_enum_is(clock, "Wall");
    self->started_at = tp_now();
    self->calendar_start = tp_calendar_now();
    self->profile = tp_profile_create(self->wall_clock ? TP_PROFILE_WALL : TP_PROFILE_CPU, self->period);
    return self;
}

ZEND_METHOD(TaskPool_Profiler, start)
{
    zval *pool = NULL;
    zval *clock = NULL;
    double period = 0.01;
    tp_hold *hold = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "O|dO", &pool, tp_classes.pool, &period, &clock, tp_classes.clock) ==
            FAILURE ||
        !(hold = tp_hold_from(Z_OBJ_P(pool))) || !tp_hold_require_workers(hold, "A profiler") ||
        !tp_hold_require_open(hold)) {
        RETURN_THROWS();
    }
    profiler *self =
        begin(return_value, 2, period, clock ? Z_OBJ_P(clock) : NULL, tp_own_pool_of(hold)->profile != NULL);
    if (self) {
        tp_pool_sample_into(tp_own_pool_of(hold), self->profile, self->period, self->wall_clock);
    }
}

/* `taskpool profile` gives its script a new $_SERVER['argv'], but getopt() reads a copy that PHP code cannot reach. */
static void show_arguments_to_getopt(void)
{
    zval *hidden = &PG(http_globals)[TRACK_VARS_SERVER];
    zval *server = zend_hash_str_find_deref(&EG(symbol_table), ZEND_STRL("_SERVER"));
    bool both_exist = server && Z_TYPE_P(server) == IS_ARRAY && Z_TYPE_P(hidden) == IS_ARRAY;
    zval *arguments = both_exist ? zend_hash_str_find_deref(Z_ARRVAL_P(server), ZEND_STRL("argv")) : NULL;
    if (arguments) {
        Z_TRY_ADDREF_P(arguments);
        SEPARATE_ARRAY(hidden);
        zend_hash_str_update(Z_ARRVAL_P(hidden), ZEND_STRL("argv"), arguments);
    }
}

ZEND_METHOD(TaskPool_Profiler, startAll)
{
    zval *clock = NULL;
    double period = 0.01;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "|dO", &period, &clock, tp_classes.clock) == FAILURE ||
        !tp_require_live_request()) {
        RETURN_THROWS();
    }
    profiler *self = begin(return_value, 1, period, clock ? Z_OBJ_P(clock) : NULL, samples_all != NULL);
    if (self) {
        samples_all = self;
        show_arguments_to_getopt();
    }
}

static profiler *running(zval *object)
{
    profiler *self = TP_OBJECT_OF(profiler, Z_OBJ_P(object));
    if (!self->profile) {
        zend_throw_error(NULL, "This profiler is not running");
    }
    return self->profile && tp_require_live_request() ? self : NULL;
}

ZEND_METHOD(TaskPool_Profiler, stop)
{
    profiler *self = zend_parse_parameters_none() == SUCCESS ? running(ZEND_THIS) : NULL;
    if (self) {
        tp_profile_object_create(return_value, stop(self));
    }
}

ZEND_METHOD(TaskPool_Profiler, saveAtExit)
{
    zend_string *path = NULL;
    bool folded = false;
    profiler *self = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "P|b", &path, &folded) == FAILURE || !(self = running(ZEND_THIS))) {
        RETURN_THROWS();
    }
    zend_tmp_string_release(self->path);
    self->path = zend_string_copy(path);
    self->folded = folded;
    to_save = to_save ? to_save : zend_new_array(0);
    Z_ADDREF_P(ZEND_THIS);
    zend_hash_index_update(to_save, self->std.handle, &(zval){.value.obj = &self->std, .u1.type_info = IS_OBJECT_EX});
}

static void save(profiler *self)
{
    tp_profile *profile = stop(self);
    zend_string *contents = profile ? tp_profile_to_string(profile, self->folded) : NULL;
    php_stream *file = contents ? php_stream_open_wrapper(ZSTR_VAL(self->path), "wb", REPORT_ERRORS, NULL) : NULL;
    if (file) {
        php_stream_write(file, ZSTR_VAL(contents), ZSTR_LEN(contents));
        php_stream_close(file);
    }
    zend_tmp_string_release(contents);
    if (profile) {
        tp_profile_free(profile);
    }
}

void tp_profiler_end_request(void)
{
    HashTable *profilers = to_save;
    zval *object = NULL;
    to_save = NULL;
    if (profilers) {
        ZEND_HASH_FOREACH_VAL (profilers, object) {
            save(TP_OBJECT_OF(profiler, Z_OBJ_P(object)));
        }
        ZEND_HASH_FOREACH_END();
        zend_array_destroy(profilers);
    }
}

static void free_object(zend_object *object)
{
    profiler *self = TP_OBJECT_OF(profiler, object);
    tp_profile *profile = stop(self);
    if (profile) {
        tp_profile_free(profile);
    }
    zend_tmp_string_release(self->path);
    zend_object_std_dtor(object);
}

void tp_profiler_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(profiler, std), free_object);
}
