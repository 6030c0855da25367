/* What the files of the PHP classes share. Each class parses its arguments, and calls down. */
#ifndef TP_API_API_H
#define TP_API_API_H

#include "base/clock.h"
#include "engine/errors.h"

typedef struct {
    zend_class_entry *backend, *clock;
    zend_class_entry *pool, *task, *future, *sequence, *channel, *shared, *local, *actor;
    zend_class_entry *stats, *metrics, *gauge, *leak_report, *profiler, *profile;
} tp_class_entries;

extern tp_class_entries tp_classes;
extern const zend_function_entry *const tp_functions;

void tp_api_register(void);
void tp_testing_register(void);

/* Each class's file sets its class up, once that is registered. */
void tp_pool_class_init(zend_class_entry *class);
void tp_actor_class_init(zend_class_entry *class);
void tp_task_class_init(zend_class_entry *class);
void tp_future_class_init(zend_class_entry *class);
void tp_sequence_class_init(zend_class_entry *class);
void tp_handle_class_init(zend_class_entry *class);
void tp_profiler_class_init(zend_class_entry *class);
void tp_profile_class_init(zend_class_entry *class);

/* For a struct that ends in `zend_object std`. Its objects cannot be cloned, and equal only themselves. */
void tp_handlers_init(zend_object_handlers *handlers, size_t offset, void (*free_object)(zend_object *));
/* Creates such an object, with its own fields zeroed. */
zend_object *tp_object_create(zend_class_entry *class, const zend_object_handlers *handlers);
#define TP_OBJECT_OF(type, object) TP_CONTAINER_OF(object, type, std)

/* These throw when they return false. */
bool tp_require_constructed(const zend_object *object, bool is_constructed);
bool tp_require_unconstructed(const zend_object *object, bool is_constructed);
/* Stream wrappers and session handlers can still run PHP code after our part of the request has ended. */
bool tp_require_live_request(void);
bool tp_require_at_least(uint32_t argument, zend_long value, bool is_null, zend_long least);
bool tp_parse_timeout(uint32_t argument, double seconds, bool is_null, tp_time *deadline);

bool tp_enum_is(zend_object *value, const char *name);

/* Whether the request has begun, and our part of it has not ended. */
void tp_api_set_live(bool is_live);

#endif
