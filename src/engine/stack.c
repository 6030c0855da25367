#include "engine/stack.h"

#include "zend_fibers.h"

#define STACK_SIZE ((size_t)8 << 20)

typedef struct {
    zend_fiber_context fiber;
    void (*work)(void *);
    void *context;
} new_stack;

/* When this returns, the engine switches back to `transfer->context` and frees the stack. */
static void enter(zend_fiber_transfer *transfer)
{
    (void)transfer;
    new_stack *self = TP_CONTAINER_OF(EG(current_fiber_context), new_stack, fiber);
#ifdef ZEND_CHECK_STACK_LIMIT
    EG(stack_base) = zend_fiber_stack_base(self->fiber.stack);
    EG(stack_limit) = zend_fiber_stack_limit(self->fiber.stack);
#endif
    self->work(self->context);
}

bool tp_call_on_new_stack(void (*work)(void *), void *context)
{
    new_stack self = {.work = work, .context = context};
    /* The type of the result differs between PHP versions, but each throws if it fails. */
    (void)zend_fiber_init_context(&self.fiber, &self, enter, STACK_SIZE);
    if (!self.fiber.stack) {
        return false;
    }
    zend_fiber_switch_context(&(zend_fiber_transfer){.context = &self.fiber});
    return true;
}
