/* What no JVM at hand can show, and what no report prints. */
#include "analysis/off_heap.h"

#include "dump.h"
#include "render.h"

#define KEEP(dump, name, id) DUMP_CLASS(dump, name, .statics = {{"KEPT", TYPE_OBJECT, id}})

/* As in JDK 26, where a cleaner that has run only leaves the JVM's list. */
TEST(a_cleaner_of_any_shape_has_run_once_only_its_buffer_holds_it) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t base = DUMP_CLASS(dump, "java/nio/MappedByteBuffer");
    uint64_t buffer = DUMP_CLASS(dump, "java/nio/DirectByteBuffer",
                                 "long address, int capacity, cleaner", .super = base);
    uint64_t cleaner = DUMP_CLASS(dump, "java/nio/BufferCleaner$PhantomCleaner", "next, action");
    uint64_t listed = dump_instance(dump, cleaner, VALUES(0)),
             spent = dump_instance(dump, cleaner, VALUES(0));
    KEEP(dump, "java/nio/BufferCleaner", dump_object_array(dump, VALUES(listed)));
    KEEP(dump, "app/Live", dump_instance(dump, buffer, VALUES(0x1000, 64, listed)));
    KEEP(dump, "app/Freed", dump_instance(dump, buffer, VALUES(0x2000, 64, spent)));
    dump_root(dump, dump_byte_array(dump, 1));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "holder kind bytes", "off-heap"), "app.Live.KEPT|direct|64");
}

TEST(the_parts_of_a_heap_pool_lead_to_it) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t allocator = dump_id(dump), memory = dump_byte_array(dump, 4096),
             other = dump_root(dump, dump_byte_array(dump, 4096));
    uint64_t arena = dump_object(dump, "io/netty/buffer/PoolArena", "parent", allocator);
    uint64_t arenas = dump_object_array(dump, VALUES(arena));
    dump_object(dump_at(dump, allocator), "io/netty/buffer/PooledByteBufAllocator", "heapArenas",
                arenas);
    uint64_t chunk = dump_instance(dump,
                                   DUMP_CLASS(dump, "io/netty/buffer/PoolChunk",
                                              "arena, memory, int chunkSize, int freeBytes"),
                                   VALUES(arena, memory, 4096, 3072));
    dump_root(dump, chunk);
    KEEP(dump, "app/Pool", allocator);
    AUTO_DB sqlite3 *db = dump_import(dump);

    struct error err = {0};
    AUTO_OBJECTS struct objects *objects = objects_open(db, NULL, &err);
    AUTO_ANALYSIS(analysis, objects);
    AUTO_OFF_HEAP struct off_heap found = {0};
    find_off_heap(&analysis, &found);
    ck_assert_uint_eq(found.groups.count, 1);
    ck_assert_uint_eq(found.groups.items[0].used_bytes, 1024);
    const uint64_t parts[] = {allocator, arena, chunk, memory};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ck_assert_ptr_eq(heap_pool_around(objects, &found, node_of(objects, parts[i])),
                         found.groups.items);
    ck_assert_ptr_null(heap_pool_around(objects, &found, node_of(objects, other)));
}
