#include "api/leak_report.h"

#include "zend_smart_str.h"

#include "api/records.h"

#define OUTSIDE "outside PHP values"
/*
 * A census cannot see all parts of built-in objects. So if known places leak, unexplained growth is reported only when
 * it is this many times larger.
 */
#define OUTSIDE_RATIO 8
#define MOST_HOLDERS_PRINTED 10

enum {
    LEAKS,
    FIRST_WINDOW_BYTES,
    SECOND_WINDOW_BYTES,
    BYTES_PER_TASK,
    CATEGORIES,
    HOLDERS,
};

typedef struct {
    zval holders;
    /* The growth in each of the two windows. */
    int64_t bytes[2];
} findings;

static void add_holder(tp_text path, const tp_series *series, void *context)
{
    findings *found = context;
    add_assoc_long_ex(&found->holders, path.bytes, path.size, tp_series_rise(series, 1));
    for (size_t window = 0; window < 2; window++) {
        found->bytes[window] += tp_series_rise(series, window);
    }
}

static void find_in_heap(tp_growth *growth, findings *found)
{
    tp_growth_find(growth, add_holder, found);
    int64_t rest = TP_MIN(tp_series_rise(&growth->unexplained, 1), tp_series_rise(&growth->heap, 1));
    if (tp_growth_is_steady(growth, &growth->unexplained) && tp_series_rise(&growth->heap, 0) > 0 &&
        rest > OUTSIDE_RATIO * found->bytes[1]) {
        add_holder(tp_text_of(OUTSIDE), &growth->unexplained, found);
    }
    for (size_t window = 0; window < 2; window++) {
        int64_t rise = tp_series_rise(&growth->heap, window);
        found->bytes[window] = found->bytes[window] ? TP_MAX(found->bytes[window], rise) : rise;
    }
}

/* The other categories hold only what passes through, and the check's own records. */
static bool can_leak(tp_category category)
{
    return category == TP_MEM_CODE || category == TP_MEM_CHANNELS || category == TP_MEM_SHARED;
}

static void find_in_gauges(const tp_leak_evidence *evidence, findings *found, zval *categories)
{
    int64_t in_heap = found->bytes[1];
    array_init(categories);
    for (tp_category category = 0; category < TP_MEM_CATEGORIES; category++) {
        const tp_series *series = &evidence->categories[category];
        int64_t rise = category == TP_MEM_METRICS ? 0 : tp_series_rise(series, 1);
        add_assoc_long(categories, tp_category_name(category), category == TP_MEM_WORKER_HEAPS ? in_heap : rise);
        if (can_leak(category) && tp_growth_is_steady(&evidence->growth, series)) {
            char name[64];
            (void)snprintf(name, sizeof(name), OUTSIDE " (%s)", tp_category_name(category));
            add_holder(tp_text_of(name), series, found);
        }
    }
}

static int largest_first(Bucket *left, Bucket *right)
{
    int order = ZEND_THREEWAY_COMPARE(Z_LVAL(right->val), Z_LVAL(left->val));
    return order ? order : ZEND_THREEWAY_COMPARE(Z_EXTRA(left->val), Z_EXTRA(right->val));
}

void tp_leak_report_create(zval *report, tp_leak_evidence *evidence)
{
    findings found = {0};
    zval categories;
    array_init(&found.holders);
    find_in_heap(&evidence->growth, &found);
    find_in_gauges(evidence, &found, &categories);
    zend_hash_sort(Z_ARR(found.holders), largest_first, false);
    tp_record record = tp_record_create(report, tp_classes.leak_report);
    ZVAL_BOOL(tp_record_next(&record), zend_hash_num_elements(Z_ARR(found.holders)) > 0);
    ZVAL_LONG(tp_record_next(&record), found.bytes[0]);
    ZVAL_LONG(tp_record_next(&record), found.bytes[1]);
    ZVAL_DOUBLE(tp_record_next(&record), (double)found.bytes[1] / (double)evidence->window);
    ZVAL_COPY_VALUE(tp_record_next(&record), &categories);
    ZVAL_COPY_VALUE(tp_record_next(&record), &found.holders);
    zval *samples = tp_record_next(&record);
    array_init(samples);
    for (size_t i = 0; i < TP_COUNT_OF(evidence->heap_samples); i++) {
        add_next_index_long(samples, evidence->heap_samples[i]);
    }
}

static void print_holders(smart_str *text, HashTable *holders)
{
    uint32_t printed = 0;
    zend_string *path = NULL;
    zval *bytes = NULL;
    smart_str_appends(text, "What holds the second window's growth:\n");
    ZEND_HASH_FOREACH_STR_KEY_VAL (holders, path, bytes) {
        if (printed == MOST_HOLDERS_PRINTED) {
            smart_str_append_printf(text, "  and %u more\n", zend_hash_num_elements(holders) - printed);
            break;
        }
        smart_str_append_printf(text, "%12" ZEND_LONG_FMT_SPEC " bytes  %s\n", zval_get_long(bytes),
                                path ? ZSTR_VAL(path) : "?");
        printed++;
    }
    ZEND_HASH_FOREACH_END();
    if (zend_hash_str_exists(holders, ZEND_STRL(OUTSIDE))) {
        smart_str_appends(text, "Growth " OUTSIDE " is often code that eval() or include compiles in each task, "
                                "or an extension's own data.\n");
    }
}

ZEND_METHOD(TaskPool_LeakReport, __toString)
{
    ZEND_PARSE_PARAMETERS_NONE();
    zend_object *report = Z_OBJ_P(ZEND_THIS);
    zval *holders = OBJ_PROP_NUM(report, HOLDERS);
    if (!tp_require_constructed(report, Z_TYPE_P(holders) == IS_ARRAY)) {
        RETURN_THROWS();
    }
    smart_str text = {0};
    bool leaks = zend_is_true(OBJ_PROP_NUM(report, LEAKS));
    if (leaks) {
        smart_str_append_printf(&text, "The task leaks %.1F bytes a run.\n",
                                zval_get_double(OBJ_PROP_NUM(report, BYTES_PER_TASK)));
    } else {
        smart_str_appends(&text, "No leak was found.\n");
    }
    smart_str_append_printf(&text,
                            "Growth: " ZEND_LONG_FMT " bytes in the first window, " ZEND_LONG_FMT " in the second.\n",
                            zval_get_long(OBJ_PROP_NUM(report, FIRST_WINDOW_BYTES)),
                            zval_get_long(OBJ_PROP_NUM(report, SECOND_WINDOW_BYTES)));
    if (leaks) {
        print_holders(&text, Z_ARR_P(holders));
    }
    RETURN_STR(smart_str_extract(&text));
}
