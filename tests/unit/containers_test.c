#include "support.h"

#include "base/list.h"
#include "base/map.h"

#define KEYS 2000

static void a_map_agrees_with_an_array(void)
{
    static char values[KEYS];
    static bool present[KEYS];
    tp_map map = {.category = TP_MEM_CODE};
    size_t count = 0;
    uint64_t dice = 1;
    CHECK(!tp_map_get(&map, 1) && !tp_map_remove(&map, 1));
    for (int step = 0; step < 100000; step++) {
        dice = dice * 6364136223846793005U + 1442695040888963407U;
        size_t index = (dice >> 33) % KEYS;
        /* Keys that differ only in high bits, as addresses do. */
        uint64_t key = (uint64_t)(index + 1) << (index % 2 * 40);
        bool filling = step / 20000 % 2 == 0;
        REQUIRE(tp_map_get(&map, key) == (present[index] ? &values[index] : NULL));
        if (present[index] && (!filling || step % 4 == 0)) {
            REQUIRE(tp_map_remove(&map, key) == &values[index]);
            present[index] = false;
            count--;
        } else if (!present[index] && filling) {
            tp_map_add(&map, key, &values[index]);
            present[index] = true;
            count++;
        }
        REQUIRE(map.count == count);
    }
    tp_map_free(&map);
}

static void a_map_shrinks_as_it_empties(void)
{
    tp_map map = {.category = TP_MEM_CODE};
    for (uint64_t key = 1; key <= KEYS; key++) {
        tp_map_add(&map, key, &map);
    }
    int64_t full = gauge(TP_MEM_CODE).live;
    for (uint64_t key = 2; key <= KEYS; key++) {
        tp_map_remove(&map, key);
    }
    CHECK(gauge(TP_MEM_CODE).live < full / 50 && tp_map_get(&map, 1) == &map);
    tp_map_free(&map);
}

static void a_list_keeps_its_order_and_its_ends(void)
{
    tp_list list = {0};
    tp_list_node nodes[3] = {0};
    tp_list_append(&list, &nodes[1]);
    tp_list_append(&list, &nodes[2]);
    CHECK(!tp_list_holds(&list, &nodes[0]));
    tp_list_insert_before(&list, &nodes[1], &nodes[0]);
    size_t seen = 0;
    TP_LIST_FOREACH (&list, node) {
        CHECK(node == &nodes[seen++] && tp_list_holds(&list, node));
    }
    CHECK(seen == 3);
    tp_list_remove(&list, &nodes[1]);
    CHECK(nodes[0].next == &nodes[2] && nodes[2].previous == &nodes[0] && !tp_list_holds(&list, &nodes[1]));
    tp_list_remove(&list, &nodes[2]);
    CHECK(list.last == &nodes[0]);
    tp_list_remove(&list, &nodes[0]);
    CHECK(!list.first && !list.last);
}

static void a_buffer_outgrows_its_storage_and_reads_back(void)
{
    uint8_t storage[16];
    tp_buffer buffer = tp_buffer_over(TP_MEM_RESULTS, storage, sizeof(storage));
    tp_buffer_put_text(&buffer, tp_text_of("abc"));
    CHECK(gauge(TP_MEM_RESULTS).live == 0);
    for (unsigned bits = 0; bits < 64; bits++) {
        tp_buffer_put_varint(&buffer, (uint64_t)1 << bits);
        tp_buffer_put_varint(&buffer, UINT64_MAX >> bits);
    }
    tp_buffer_printf(&buffer, "%s-%d", "end", 7);
    tp_buffer_trim(&buffer);
    CHECK(!buffer.failed && gauge(TP_MEM_RESULTS).used == (int64_t)buffer.capacity);

    tp_cursor cursor = {buffer.bytes};
    tp_text text = tp_cursor_text(&cursor);
    CHECK(text.size == 3 && memcmp(text.bytes, "abc", 3) == 0);
    for (unsigned bits = 0; bits < 64; bits++) {
        CHECK(tp_cursor_varint(&cursor) == (uint64_t)1 << bits);
        CHECK(tp_cursor_varint(&cursor) == UINT64_MAX >> bits);
    }
    CHECK(cursor.at + 5 == buffer.bytes + buffer.size && memcmp(cursor.at, "end-7", 5) == 0);
    tp_buffer_free(&buffer);
}

static void a_buffer_that_failed_stays_failed(void)
{
    tp_buffer buffer = tp_buffer_empty(TP_MEM_RESULTS);
    CHECK(!tp_buffer_reserve(&buffer, SIZE_MAX));
    tp_buffer_put_byte(&buffer, 1);
    CHECK(buffer.failed && buffer.size == 0);
    tp_buffer_free(&buffer);
    CHECK(!buffer.failed);
}

int main(void)
{
    RUN_CLEAN(a_map_agrees_with_an_array);
    RUN_CLEAN(a_map_shrinks_as_it_empties);
    RUN_CLEAN(a_list_keeps_its_order_and_its_ends);
    RUN_CLEAN(a_buffer_outgrows_its_storage_and_reads_back);
    RUN_CLEAN(a_buffer_that_failed_stays_failed);
    return TESTS_EXIT_STATUS;
}
