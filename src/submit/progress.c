#include "submit/progress.h"

#include "zend_interfaces.h"
#include "zend_smart_str.h"

#define INTERVAL (100 * TP_MILLISECOND)
/* With this many cells, the line for a billion items still fits into 80 columns. */
#define BAR_CELLS 24
#define MOST_HOURS 999

static zend_long count_of(zval *items)
{
    if (items && Z_TYPE_P(items) == IS_ARRAY) {
        return zend_hash_num_elements(Z_ARR_P(items));
    }
    if (!items || !instanceof_function(Z_OBJCE_P(items), zend_ce_countable)) {
        return TP_UNKNOWN_TOTAL;
    }
    zval count;
    zend_call_method_with_0_params(Z_OBJ_P(items), NULL, NULL, "count", &count);
    zend_long total = Z_TYPE(count) == IS_LONG && Z_LVAL(count) >= 0 ? Z_LVAL(count) : TP_UNKNOWN_TOTAL;
    zval_ptr_dtor(&count);
    return total;
}

void tp_progress_init(tp_progress *progress, const zval *option, zval *items)
{
    *progress = (tp_progress){0};
    if (option && Z_TYPE_P(option) == IS_OBJECT) {
        progress->closure = Z_OBJ_P(option);
        GC_ADDREF(progress->closure);
    }
    progress->is_on = progress->closure || (option && Z_TYPE_P(option) == IS_TRUE && isatty(fileno(stderr)));
    if (progress->is_on) {
        progress->total = count_of(items);
    }
}

static void append_time(smart_str *line, double seconds)
{
    long whole = (long)TP_MIN(seconds + 0.5, MOST_HOURS * 3600.0);
    if (whole >= 3600) {
        smart_str_append_printf(line, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
    } else {
        smart_str_append_printf(line, "%ld:%02ld", whole / 60, whole % 60);
    }
}

static void append_bar(smart_str *line, const tp_progress *progress)
{
    double share = progress->done < progress->total ? (double)progress->done / (double)progress->total : 1;
    smart_str_appendc(line, '[');
    for (int cell = 1; cell <= BAR_CELLS; cell++) {
        smart_str_appendc(line, cell <= share * BAR_CELLS ? '#' : '-');
    }
    smart_str_append_printf(line, "] %3d%% " ZEND_LONG_FMT "/" ZEND_LONG_FMT, (int)(share * 100), progress->done,
                            progress->total);
}

static void draw(tp_progress *progress, bool is_last)
{
    smart_str line = {0};
    double elapsed = tp_seconds(TP_MAX(tp_now() - progress->started_at, 1));
    double rate = (double)progress->done / elapsed;
    if (progress->total == TP_UNKNOWN_TOTAL) {
        smart_str_append_printf(&line, ZEND_LONG_FMT " done", progress->done);
    } else {
        append_bar(&line, progress);
    }
    smart_str_append_printf(&line, rate < 100 ? ", %.1F/s, " : ", %.0F/s, ", rate);
    bool can_estimate = !is_last && progress->done && progress->done < progress->total;
    append_time(&line, can_estimate ? (double)(progress->total - progress->done) / rate : elapsed);
    smart_str_appends(&line, can_estimate ? " left" : " elapsed");
    smart_str_0(&line);
    /* Spaces cover the rest of a longer line before it, which needs no escape sequence. */
    (void)fprintf(stderr, "\r%-*s", (int)progress->drawn, ZSTR_VAL(line.s));
    (void)fflush(stderr);
    progress->drawn = ZSTR_LEN(line.s);
    smart_str_free(&line);
}

static void end_line(tp_progress *progress)
{
    if (progress->drawn) {
        progress->drawn = 0;
        (void)fputc('\n', stderr);
    }
}

static bool report(tp_progress *progress, bool is_last)
{
    if (!progress->closure) {
        draw(progress, is_last);
        return true;
    }
    zval arguments[2];
    tp_closure *closure = tp_closure_of(progress->closure);
    ZVAL_LONG(&arguments[0], progress->done);
    ZVAL_LONG(&arguments[1], progress->total);
    if (progress->total == TP_UNKNOWN_TOTAL) {
        ZVAL_NULL(&arguments[1]);
    }
    zend_call_known_function(&closure->function, tp_closure_this(closure), closure->called_scope, NULL, 2, arguments,
                             NULL);
    return !EG(exception);
}

bool tp_progress_update(tp_progress *progress)
{
    tp_time now = tp_now();
    if (now < progress->due) {
        return true;
    }
    bool is_first = !progress->started_at;
    progress->started_at = is_first ? now : progress->started_at;
    /* Only the last report says that all items are done. */
    bool is_reported = is_first || progress->done == progress->total || report(progress, false);
    /* The interval starts after the report, so that a slow closure leaves time for the work. */
    progress->due = tp_now() + INTERVAL;
    return is_reported;
}

bool tp_progress_finish(tp_progress *progress)
{
    progress->is_on = false;
    bool is_reported = report(progress, true);
    end_line(progress);
    return is_reported;
}

void tp_progress_free(tp_progress *progress)
{
    end_line(progress);
    if (progress->closure) {
        OBJ_RELEASE(progress->closure);
    }
}
