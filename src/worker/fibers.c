#include "worker/fibers.h"

#include "zend_fibers.h"
#include "zend_observer.h"

#include "engine/tsan_fibers.h"

_Thread_local bool tp_has_run_fibers;

static void note_switch(zend_fiber_context *from, zend_fiber_context *to)
{
    (void)from;
    const zend_function *function =
        to->kind == zend_ce_fiber ? zend_fiber_from_context(to)->fci_cache.function_handler : NULL;
    tp_has_run_fibers |= function && ZEND_USER_CODE(function->type);
}

void tp_fibers_startup(void)
{
    zend_observer_fiber_switch_register(note_switch);
    tp_tsan_follow_fibers();
}

bool tp_fibers_outlive_task(void)
{
    for (uint32_t handle = 1; tp_has_run_fibers && handle < EG(objects_store).top; handle++) {
        const zend_object *object = EG(objects_store).object_buckets[handle];
        /* The fibers of lanes are marked as destructed. */
        if (IS_OBJ_VALID(object) && object->ce == zend_ce_fiber && !(OBJ_FLAGS(object) & IS_OBJ_DESTRUCTOR_CALLED)) {
            return true;
        }
    }
    return false;
}
