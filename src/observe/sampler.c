#include "observe/sampler.h"

#include "zend_generators.h"

#include "base/fork.h"
#include "engine/frames.h"
#include "observe/label.h"
#include "pprof/profile.h"

static tp_time count_periods(tp_timer *timer, tp_time now)
{
    tp_sampler *sampler = TP_CONTAINER_OF(timer, tp_sampler, timer);
    tp_time period = sampler->engine ? sampler->control->sample_period : 0;
    bool wall_clock = sampler->control->sample_wall_clock;
    tp_time reading = wall_clock || !period ? now : tp_cpu_clock_read(sampler->cpu_clock);
    if (!period || period != sampler->period || wall_clock != sampler->wall_clock) {
        sampler->period = period;
        sampler->wall_clock = wall_clock;
        sampler->counted_until = reading - period / 2;
        sampler->due = 0;
        return period ? now + period : TP_NEVER;
    }
    int64_t periods = (reading - sampler->counted_until) / period;
    sampler->counted_until += periods * period;
    if (periods && sampler->in_task) {
        sampler->frame_seen = tp_frames_peek_current(sampler->engine);
        sampler->due += periods;
        if (now >= sampler->rests_until) {
            zend_atomic_bool_store(&sampler->engine->vm_interrupt, true);
            tp_waiter_wake(sampler->waiter);
        }
    }
    return TP_MAX(timer->due + period, now);
}

void tp_sampler_init(tp_sampler *sampler, tp_control *control, tp_waiter *waiter)
{
    sampler->timer.fire = count_periods;
    sampler->control = control;
    sampler->waiter = waiter;
}

void tp_sampler_attach(tp_sampler *sampler, bool attached)
{
    tp_global_lock(TP_LOCK_TIMERS);
    sampler->engine = attached ? tp_engine_of_this_thread() : NULL;
    sampler->cpu_clock = tp_cpu_clock_of_this_thread();
    tp_global_unlock(TP_LOCK_TIMERS);
    if (attached) {
        tp_sampler_nudge(sampler);
    }
}

void tp_sampler_nudge(tp_sampler *sampler)
{
    if (sampler->control->sample_period) {
        tp_timer_arm(&sampler->timer, tp_now());
    }
}

static void put_frame(tp_buffer *out, const zend_function *function, uint32_t line)
{
    bool is_user = ZEND_USER_CODE(function->type);
    const zend_string *name = function->common.function_name;
    const char *file = is_user ? ZSTR_VAL(function->op_array.filename) : "";
    uint8_t storage[256];
    tp_buffer text = tp_buffer_over(TP_MEM_PROFILER, storage, sizeof(storage));
    if (!name) {
        tp_buffer_printf(&text, "{include:%s}", file);
    } else if (is_user && strstr(ZSTR_VAL(name), "{closure")) {
        tp_buffer_printf(&text, "{closure:%s:%" PRIu32 "}", file, function->op_array.line_start);
    } else {
        const zend_class_entry *scope = function->common.scope;
        tp_buffer_printf(&text, "%s%s%s", scope ? ZSTR_VAL(scope->name) : "", scope ? "::" : "", ZSTR_VAL(name));
    }
    tp_buffer_put_byte(out, true);
    tp_buffer_put_text(out, (tp_text){(const char *)text.bytes, text.size});
    tp_buffer_put_text(out, tp_text_of(file));
    tp_buffer_put_varint(out, line);
    tp_buffer_free(&text);
}

static uint32_t line_of(const zend_execute_data *frame, bool just_called)
{
    if (!ZEND_USER_CODE(frame->func->type)) {
        return 0;
    }
    bool is_known = frame->opline && frame->opline->opcode != ZEND_HANDLE_EXCEPTION;
    return is_known ? frame->opline[-just_called].lineno : frame->func->op_array.line_start;
}

void tp_sampler_take(tp_sampler *sampler, const zend_execute_data *frame, const zend_function *task, tp_buffer *out)
{
    const zend_function *builtin = frame ? tp_frames_returned_from(frame, sampler->frame_seen) : NULL;
    const zend_execute_data *top = frame;
    unsigned count = builtin != NULL;
    tp_buffer_put_varint(out, (uint64_t)atomic_exchange(&sampler->due, 0));
    if (builtin) {
        put_frame(out, builtin, 0);
    }
    for (; frame && count < TP_MAX_SAMPLED_FRAMES; frame = frame->prev_execute_data) {
        frame = zend_generator_check_placeholder_frame((zend_execute_data *)frame);
        if (frame->func && frame->prev_execute_data &&
            (frame->func->common.function_name || ZEND_USER_CODE(frame->func->type))) {
            put_frame(out, frame->func, line_of(frame, builtin && frame == top));
            count++;
        }
    }
    if (!count && task) {
        put_frame(out, task, task->type == ZEND_USER_FUNCTION ? task->op_array.line_start : 0);
    }
    tp_buffer_put_byte(out, false);
}

void tp_sample_record(tp_seat *seat, const uint8_t *sample)
{
    tp_cursor cursor = {sample};
    int64_t count = (int64_t)tp_cursor_varint(&cursor);
    tp_frame frames[TP_MAX_SAMPLED_FRAMES];
    size_t frame_count = 0;
    for (; tp_cursor_byte(&cursor); frame_count++) {
        frames[frame_count] = (tp_frame){.function = tp_cursor_text(&cursor), .module = {"", 0}};
        frames[frame_count].file = tp_cursor_text(&cursor);
        frames[frame_count].line = (uint32_t)tp_cursor_varint(&cursor);
    }
    if (!frame_count) {
        frames[frame_count++] = (tp_frame){tp_text_of("{transfer}"), {"", 0}, {"", 0}, 0, 0};
    }
    char worker[16];
    (void)snprintf(worker, sizeof(worker), "%u", seat->index);
    const tp_profile_label labels[] = {{tp_text_of("task"), tp_label_text(seat->task->label)},
                                       {tp_text_of("worker"), tp_text_of(worker)}};
    tp_global_lock(TP_LOCK_METRICS);
    if (seat->pool->profile && count) {
        tp_profile_add(seat->pool->profile, &(tp_sample){frames, frame_count, labels, TP_COUNT_OF(labels), count});
    }
    tp_global_unlock(TP_LOCK_METRICS);
}

void tp_pool_sample_into(tp_pool *pool, struct tp_profile *profile, tp_time period, bool wall_clock)
{
    tp_global_lock(TP_LOCK_METRICS);
    pool->profile = profile;
    tp_global_unlock(TP_LOCK_METRICS);
    for (unsigned i = 0; i < pool->started_count; i++) {
        pool->seats[i].control->sample_wall_clock = wall_clock;
        pool->seats[i].control->sample_period = profile ? period : 0;
        pool->backend->nudge(&pool->seats[i]);
    }
}
