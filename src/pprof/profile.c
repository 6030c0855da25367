#include "pprof/model.h"

tp_profile *tp_profile_create(tp_profile_kind kind, tp_time period)
{
    tp_profile *profile = tp_alloc_or_abort(TP_MEM_PROFILER, sizeof(*profile));
    *profile = (tp_profile){
        .kind = kind,
        .period = period,
        .strings = tp_table_empty(),
        .mappings = tp_table_empty(),
        .functions = tp_table_empty(),
        .locations = tp_table_empty(),
        .stacks = tp_table_empty(),
        .draft = tp_buffer_empty(TP_MEM_PROFILER),
    };
    return profile;
}

void tp_profile_free(tp_profile *profile)
{
    if (!profile) {
        return;
    }
    tp_table_free(&profile->strings);
    tp_table_free(&profile->mappings);
    tp_table_free(&profile->functions);
    tp_table_free(&profile->locations);
    tp_table_free(&profile->stacks);
    tp_buffer_free(&profile->draft);
    tp_free(TP_MEM_PROFILER, profile, sizeof(*profile));
}

void tp_profile_set_span(tp_profile *profile, tp_time calendar_start, tp_time duration)
{
    profile->calendar_start = calendar_start;
    profile->duration = duration;
}

static uint32_t string_id(tp_profile *profile, tp_text text)
{
    return tp_table_intern(&profile->strings, text.bytes, text.size);
}

static uint32_t function_id(tp_profile *profile, const tp_frame *frame)
{
    tp_function_key key;
    key.name = string_id(profile, frame->function);
    key.file = string_id(profile, frame->file);
    return key.name && key.file ? tp_table_intern(&profile->functions, &key, sizeof(key)) : 0;
}

uint32_t tp_profile_location(tp_profile *profile, const tp_frame *frame)
{
    tp_location_key key = {
        .address = frame->address,
        .function = function_id(profile, frame),
        .mapping = tp_table_intern(&profile->mappings, frame->module.bytes, frame->module.size),
        .line = frame->line,
    };
    return key.function && key.mapping ? tp_table_intern(&profile->locations, &key, sizeof(key)) : 0;
}

void tp_profile_begin_stack(tp_profile *profile, const tp_profile_label *labels, size_t label_count)
{
    profile->draft.size = 0;
    profile->draft.failed = profile->draft_failed = false;
    tp_buffer_put_varint(&profile->draft, label_count);
    for (size_t i = 0; i < label_count; i++) {
        tp_profile_push_id(profile, string_id(profile, labels[i].key));
        tp_profile_push_id(profile, string_id(profile, labels[i].value));
    }
}

tp_count_status tp_profile_count_stack(tp_profile *profile, int64_t count, bool replace)
{
    bool whole = !profile->draft_failed && !profile->draft.failed;
    uint32_t id = whole ? tp_table_intern(&profile->stacks, profile->draft.bytes, profile->draft.size) : 0;
    if (!id) {
        return TP_COUNT_NO_MEMORY;
    }
    int64_t *value = &tp_table_at(&profile->stacks, id)->value;
    int64_t room = INT64_MAX / TP_MAX(profile->period, 1) - profile->total;
    int64_t replaced = replace ? *value : 0;
    if (count < 0 || count - replaced > room) {
        return TP_COUNT_OVERFLOW;
    }
    *value += count - replaced;
    profile->total += count - replaced;
    return TP_COUNT_DONE;
}

bool tp_profile_add(tp_profile *profile, const tp_sample *sample)
{
    tp_profile_begin_stack(profile, sample->labels, sample->label_count);
    for (size_t i = 0; i < sample->frame_count; i++) {
        tp_profile_push_id(profile, tp_profile_location(profile, &sample->frames[i]));
    }
    return tp_profile_count_stack(profile, sample->count, false) == TP_COUNT_DONE;
}

tp_stack_view tp_profile_stack(const tp_profile *profile, uint32_t id)
{
    tp_text key = tp_table_key(&profile->stacks, id);
    tp_stack_view stack = {
        .labels = {(const uint8_t *)key.bytes},
        .end = (const uint8_t *)key.bytes + key.size,
        .count = tp_table_at(&profile->stacks, id)->value,
    };
    stack.label_count = tp_cursor_varint(&stack.labels);
    stack.locations = stack.labels;
    for (size_t i = 0; i < 2 * stack.label_count; i++) {
        tp_cursor_varint(&stack.locations);
    }
    return stack;
}
