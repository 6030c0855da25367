/* TaskPool\Testing: only in builds configured with --enable-taskpool-testing. */
#include "api/api.h"

#ifdef TP_TESTING

#include "base/chaos.h"
#include "code/code.h"

/* Counts the opcodes that carry a memo slot, at every depth; with `plant`, after giving each one, as 8.6 does. */
static zend_long visit_memo_slots(zend_op_array *code, bool plant)
{
    zend_long count = 0;
    for (zend_op *op = code->opcodes; op < code->opcodes + code->last; op++) {
        if (tp_opcode_may_memoize(op)) {
            op->extended_value = plant ? (uint32_t)count * (uint32_t)sizeof(void *) : op->extended_value;
            count += op->extended_value != TP_NO_MEMO_SLOT;
        }
    }
    for (uint32_t i = 0; i < code->num_dynamic_func_defs; i++) {
        count += visit_memo_slots(code->dynamic_func_defs[i], plant);
    }
    return count;
}

static void visit_argument(INTERNAL_FUNCTION_PARAMETERS, bool plant)
{
    zval *closure = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "O", &closure, zend_ce_closure) == FAILURE) {
        RETURN_THROWS();
    }
    zend_op_array *code = &tp_closure_of(Z_OBJ_P(closure))->function.op_array;
    if (code->type != ZEND_USER_FUNCTION || (plant && tp_code_is_opcache_owned(code))) {
        zend_argument_value_error(1, "must be PHP code that OPcache does not own");
        RETURN_THROWS();
    }
    RETURN_LONG(visit_memo_slots(code, plant));
}

static ZEND_FUNCTION(plant_memo_slots)
{
    visit_argument(INTERNAL_FUNCTION_PARAM_PASSTHRU, true);
}

static ZEND_FUNCTION(count_memo_slots)
{
    visit_argument(INTERNAL_FUNCTION_PARAM_PASSTHRU, false);
}

/* Takes the same settings as the environment variable TASKPOOL_CHAOS (see base/chaos.h). */
static ZEND_FUNCTION(chaos)
{
    char *settings = NULL;
    size_t size = 0;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "s", &settings, &size) == SUCCESS) {
        tp_chaos_configure(settings);
        RETURN_NULL();
    }
}

ZEND_BEGIN_ARG_INFO_EX(one_argument, 0, 0, 1)
ZEND_ARG_INFO(0, value)
ZEND_END_ARG_INFO()

void tp_testing_register(void)
{
    /* clang-format off */
    static const zend_function_entry functions[] = {
        ZEND_NS_FE("TaskPool\\Testing", plant_memo_slots, one_argument)
        ZEND_NS_FE("TaskPool\\Testing", count_memo_slots, one_argument)
        ZEND_NS_FE("TaskPool\\Testing", chaos, one_argument)
        ZEND_FE_END
    };
    /* clang-format on */
    zend_register_functions(NULL, functions, NULL, MODULE_PERSISTENT);
}

#else

void tp_testing_register(void)
{
}

#endif
