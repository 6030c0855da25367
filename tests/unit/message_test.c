/* Messages, the handles that they hold, and outcomes. */
#include "support.h"

#include "sched/outcome.h"

static _Atomic int destroyed;

static void destroy_handle(tp_handle *handle)
{
    destroyed++;
    tp_free(TP_MEM_CODE, handle, sizeof(*handle));
}

static tp_handle *new_handle(uint64_t id)
{
    tp_handle *handle = tp_alloc_or_abort(TP_MEM_CODE, sizeof(*handle));
    tp_handle_init(handle, TP_HANDLE_BLOB, id, destroy_handle);
    return handle;
}

static void a_handle_is_found_by_its_id_while_it_lives(void)
{
    tp_handle *handle = new_handle(0);
    tp_handle *other = new_handle(0);
    uint64_t id = handle->id;
    destroyed = 0;
    CHECK(id && id != other->id && tp_handle_acquire(id) == handle);
    tp_handle_release(handle);
    CHECK(tp_handle_exists(id) && destroyed == 0);
    tp_handle_release(handle);
    CHECK(!tp_handle_exists(id) && !tp_handle_acquire(id) && destroyed == 1);
    tp_handle_release(other);
}

#define CONTESTED_ID 42
static _Atomic bool contest_over;

static void keep_acquiring(void *unused)
{
    (void)unused;
    while (!contest_over) {
        tp_handle *handle = tp_handle_acquire(CONTESTED_ID);
        CHECK(!handle || handle->id == CONTESTED_ID);
        tp_handle_release(handle);
    }
}

static void a_dying_handle_is_never_revived(void)
{
    const int rounds = 20000;
    tp_thread threads[2];
    destroyed = 0;
    start_threads(threads, 2, keep_acquiring, NULL);
    for (int i = 0; i < rounds; i++) {
        tp_handle_release(new_handle(CONTESTED_ID));
    }
    contest_over = true;
    join_threads(threads, 2);
    CHECK(destroyed == rounds && !tp_handle_exists(CONTESTED_ID));
}

static void release(void *handle)
{
    tp_handle_release(handle);
}

static void a_long_chain_is_released_on_a_small_stack(void)
{
    tp_handle *chain = NULL;
    tp_thread thread;
    for (int i = 0; i < 30000; i++) {
        tp_draft draft;
        tp_draft_init(&draft, TP_MEM_SHARED);
        tp_draft_put_handle(&draft, chain);
        tp_handle_release(chain);
        chain = tp_blob_handle(tp_draft_seal_blob(&draft, 0));
    }
    REQUIRE(tp_thread_start(&thread, (size_t)256 << 10, release, chain) == 0);
    tp_thread_join(&thread);
}

static void put_counting_bytes(tp_draft *draft, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        tp_buffer_put_byte(&draft->bytes, (uint8_t)i);
    }
}

static bool has_counting_bytes(const tp_message *message, size_t size)
{
    bool same = tp_message_size(message) == size;
    for (size_t i = 0; same && i < size; i++) {
        same = tp_message_bytes(message)[i] == (uint8_t)i;
    }
    return same;
}

static void messages_of_every_size_keep_their_bytes_and_handles(void)
{
    for (size_t size = 0; size < 600; size++) {
        tp_draft draft;
        tp_message message;
        tp_handle *handle = new_handle(0);
        destroyed = 0;
        tp_draft_init(&draft, TP_MEM_ARGUMENTS);
        put_counting_bytes(&draft, 0, size);
        tp_draft_hold(&draft, handle);
        tp_handle_release(handle);
        REQUIRE(tp_draft_seal(&draft, &message) && has_counting_bytes(&message, size));
        REQUIRE(tp_message_handle_count(&message) == 1 && tp_message_handle(&message, 0) == handle && !destroyed);
        int64_t total = (int64_t)(size + sizeof(handle));
        REQUIRE(gauge(TP_MEM_ARGUMENTS).used == (total <= TP_MESSAGE_INLINE_BYTES ? 0 : total));
        tp_message_free(&message);
        REQUIRE(destroyed == 1 && tp_message_size(&message) == 0);
    }
}

static void an_extended_message_holds_both_parts(void)
{
    tp_message message = {0};
    tp_handle *handles[100];
    for (size_t i = 0; i < TP_COUNT_OF(handles); i++) {
        tp_draft draft;
        tp_draft_init(&draft, TP_MEM_ARGUMENTS);
        put_counting_bytes(&draft, i * 7, i * 7 + 7);
        tp_draft_hold(&draft, handles[i] = new_handle(0));
        tp_handle_release(handles[i]);
        REQUIRE(i ? tp_message_extend(&message, &draft) : tp_draft_seal(&draft, &message));
        tp_draft_clear(&draft);
    }
    CHECK(has_counting_bytes(&message, 7 * TP_COUNT_OF(handles)));
    REQUIRE(tp_message_handle_count(&message) == TP_COUNT_OF(handles));
    for (size_t i = 0; i < TP_COUNT_OF(handles); i++) {
        CHECK(tp_message_handle(&message, i) == handles[i] && handles[i]->references == 1);
    }
    tp_message_free(&message);
}

static void a_failed_seal_lets_go_of_everything(void)
{
    tp_draft draft;
    tp_message message;
    tp_handle *handle = new_handle(0);
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    put_counting_bytes(&draft, 0, 1000);
    tp_draft_put_handle(&draft, handle);
    tp_chaos_configure("1,message.alloc=fail:1000");
    CHECK(!tp_draft_seal(&draft, &message) && tp_message_size(&message) == 0 && handle->references == 1);
    tp_handle_release(handle);
}

static void a_trailer_follows_the_values(void)
{
    tp_task *task = tp_task_create();
    tp_trailer written = {tp_text_of("why"), tp_text_of("echo"), true, true, {1, 2, 3, 4}, 5};
    tp_draft draft;
    CHECK(tp_trailer_of(task).summary.size == 0);
    tp_draft_init(&draft, TP_MEM_RESULTS);
    put_counting_bytes(&draft, 0, 9);
    task->metrics.result_bytes = 9;
    tp_trailer_write(&draft.bytes, &written);
    REQUIRE(tp_draft_seal(&draft, &task->outcome));
    tp_trailer read = tp_trailer_of(task);
    CHECK(read.summary.size == 3 && memcmp(read.summary.bytes, "why", 3) == 0);
    CHECK(read.output.size == 4 && memcmp(read.output.bytes, "echo", 4) == 0);
    CHECK(read.has_throwable && read.throwable_offset == 5 && read.allocations.freed_bytes == 4);
    tp_task_release(task, TP_TASK_KEPT_BY_SUBMITTER);
}

int main(void)
{
    RUN_CLEAN(a_handle_is_found_by_its_id_while_it_lives);
    RUN_CLEAN(a_dying_handle_is_never_revived);
    RUN_CLEAN(a_long_chain_is_released_on_a_small_stack);
    RUN_CLEAN(messages_of_every_size_keep_their_bytes_and_handles);
    RUN_CLEAN(an_extended_message_holds_both_parts);
    RUN_CLEAN(a_failed_seal_lets_go_of_everything);
    RUN_CLEAN(a_trailer_follows_the_values);
    return TESTS_EXIT_STATUS;
}
