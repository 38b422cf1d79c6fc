/* What no JVM at hand can show: Android's classes, and JDK classes that have changed. */
#include "dump.h"
#include "render.h"

#define KEEP(dump, name, id) DUMP_CLASS(dump, name, .statics = {{"KEPT", TYPE_OBJECT, id}})

TEST(each_heap_counts_the_objects_that_follow_its_mark) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.3", ID_SIZE_4);
    static const char *const heaps[] = {"image", "app", "zygote", "app"};
    for (size_t i = 0; i < COUNT_OF(heaps); i++) {
        dump_sub_record(dump, SUB_HEAP_SWITCH, "4i", VALUES(i, dump_utf8(dump, heaps[i])));
        dump_root(dump, dump_byte_array(dump, 1000u << i));
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "name objects bytes", "android"),
                     "app|2|10032;zygote|1|4016;image|1|1016");
}

static uint64_t dump_screen(struct dump *dump, uint64_t cls, bool is_destroyed) {
    return dump_instance(dump, cls, VALUES(dump_byte_array(dump, 1000), is_destroyed));
}

TEST(only_a_destroyed_activity_that_is_strongly_held_is_a_leak) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t base = DUMP_CLASS(dump, "android/app/Activity", "boolean mDestroyed");
    uint64_t cls = DUMP_CLASS(dump, "app/Screen", "picture", .super = base);
    KEEP(dump, "app/Bus",
         dump_object(dump, "app/Listener", "screen", dump_screen(dump, cls, true)));
    KEEP(dump, "app/Current", dump_screen(dump, cls, false));
    KEEP(dump, "app/Watcher", dump_reference(dump, "Weak", dump_screen(dump, cls, true)));
    dump_screen(dump, cls, true);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "section name bytes holder", "android"),
                     "activity|app.Screen|1040|app.Listener.screen");
    static const char *const formats[] = {"text", "json", "csv", "html"};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        ASSERT_CONTAINS(RENDER(db, "android", formats[i]), "app.Bus.KEPT");
    ASSERT_CONTAINS(RENDER(db, "summary android", "html"),
                    "app.Screen</code> was destroyed, but is still held by app.Listener.screen");
}

static const char *const fragments[] = {"android/app/Fragment", "androidx/fragment/app/Fragment",
                                        "android/support/v4/app/Fragment"};

TEST_EACH(only_a_fragment_that_has_lost_its_manager_is_a_leak, COUNT_OF(fragments)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    uint64_t base = DUMP_CLASS(dump, fragments[_i], "mFragmentManager, boolean mCalled");
    uint64_t cls = DUMP_CLASS(dump, "app/Page", .super = base), manager = dump_byte_array(dump, 1);
    KEEP(dump, "app/Detached", dump_instance(dump, cls, VALUES(0, true)));
    KEEP(dump, "app/Attached", dump_instance(dump, cls, VALUES(manager, true)));
    KEEP(dump, "app/Unused", dump_instance(dump, cls, VALUES(0, false)));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "section name holder", "android"),
                     "fragment|app.Page|app.Detached.KEPT");
}

TEST(a_screens_own_fields_are_not_taken_for_androids) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    uint64_t activity = DUMP_CLASS(dump, "android/app/Activity", "boolean mDestroyed");
    uint64_t fragment = DUMP_CLASS(dump, fragments[1], "mFragmentManager, boolean mCalled");
    uint64_t screen = DUMP_CLASS(dump, "app/Screen", "boolean mDestroyed", .super = activity);
    uint64_t page = DUMP_CLASS(dump, "app/Page", "mFragmentManager", .super = fragment);
    uint64_t manager = dump_byte_array(dump, 1);
    KEEP(dump, "app/Shown", dump_instance(dump, screen, VALUES(true, false)));
    KEEP(dump, "app/Destroyed", dump_instance(dump, screen, VALUES(false, true)));
    KEEP(dump, "app/Attached", dump_instance(dump, page, VALUES(0, manager, true)));
    KEEP(dump, "app/Detached", dump_instance(dump, page, VALUES(manager, 0, true)));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "holder", "android"), "app.Destroyed.KEPT;app.Detached.KEPT");
}

TEST(native_sizes_add_up_by_class_without_their_flag) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    uint64_t cleaner = DUMP_CLASS(dump, "sun/misc/Cleaner", "thunk, referent");
    for (uint64_t size = 4000; size <= 4001; size++) {
        uint64_t registry =
            dump_object(dump, "libcore/util/NativeAllocationRegistry", "long size", size);
        uint64_t thunk = dump_object(dump, "libcore/util/NativeAllocationRegistry$CleanerThunk",
                                     "this$0", registry);
        uint64_t bitmap = dump_object(dump, "android/graphics/Bitmap", "int mWidth", 10);
        dump_root(dump, dump_instance(dump, cleaner, VALUES(thunk, bitmap)));
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "section name objects bytes", "android"),
                     "native|android.graphics.Bitmap|2|8000");
}

static uint64_t dump_buffer_class(struct dump *dump) {
    uint64_t base = DUMP_CLASS(dump, "java/nio/MappedByteBuffer");
    return DUMP_CLASS(dump, "java/nio/DirectByteBuffer", "long address, int capacity, hb, cleaner",
                      .super = base);
}

TEST(buffers_in_the_heap_or_already_freed_are_not_off_heap) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = dump_buffer_class(dump), spent = dump_id(dump);
    uint64_t cleaner = DUMP_CLASS(dump, "sun/misc/Cleaner", "next");
    dump_instance(dump_at(dump, spent), cleaner, VALUES(spent));
    KEEP(dump, "app/Art", dump_instance(dump, cls, VALUES(0x1000, 64, dump_byte_array(dump, 64))));
    KEEP(dump, "app/Freed", dump_instance(dump, cls, VALUES(0x2000, 64, 0, spent)));
    KEEP(dump, "app/Jni", dump_instance(dump, cls, VALUES(0x3000, 64)));
    dump_root(dump, dump_byte_array(dump, 1));
    dump_instance(dump, cls, VALUES(0x4000, 64));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "holder kind bytes", "off-heap"), "app.Jni.KEPT|foreign|64");
}

/* A full queue in an executor that is a copy of the JDK's, a buffer, and a boxed number. */
static void dump_one_of_each(struct dump *dump, uint64_t executor_base) {
    uint64_t task = dump_object(dump, "app/Task", "int number", 1);
    uint64_t queue = dump_instance(dump,
                                   DUMP_CLASS(dump, "java/util/concurrent/ArrayBlockingQueue",
                                              "items, int count, int takeIndex"),
                                   VALUES(dump_object_array(dump, VALUES(task)), 1));
    uint64_t copy =
        DUMP_CLASS(dump, "server/ThreadPoolExecutor", "workQueue", .super = executor_base);
    KEEP(dump, "app/Pool", dump_instance(dump, copy, VALUES(queue)));
    KEEP(dump, "app/Buffer", dump_instance(dump, dump_buffer_class(dump), VALUES(0x1000, 64)));
    KEEP(dump, "app/Box", dump_object(dump, "java/lang/Integer", "int value", 1000));
}

static const char *const changed_classes[] = {"java/lang/ThreadLocal$ThreadLocalMap",
                                              "java/util/concurrent/ThreadPoolExecutor",
                                              "java/util/concurrent/ForkJoinPool",
                                              "java/util/concurrent/LinkedBlockingQueue",
                                              "java/nio/MappedByteBuffer",
                                              "java/util/ArrayList",
                                              "java/util/HashMap",
                                              "java/util/HashSet",
                                              "java/lang/String",
                                              "android/app/Activity",
                                              "android/app/Fragment",
                                              "sun/misc/Cleaner"};

/* Names that are new, and the known names with other types. */
static const char *const changed_fields[] = {
    "renamed", "size, address, mDestroyed, long table, long workQueue, long queues, long map,"
               " long elementData, long value, long thunk, long head"};

TEST_EACH(a_class_with_unexpected_fields_costs_only_its_own_rows, COUNT_OF(changed_fields)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t base = DUMP_CLASS(dump, "java/util/concurrent/AbstractExecutorService");
    dump_one_of_each(dump, base);
    for (size_t i = 0; i < COUNT_OF(changed_classes); i++) {
        const char *name = changed_classes[i];
        uint64_t cls =
            DUMP_CLASS(dump, name, changed_fields[_i], .super = strstr(name, "Pool") ? base : 0);
        dump_root(dump, dump_instance(dump, cls, VALUES(dump_byte_array(dump, (uint32_t)i))));
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "holder tasks bound contents", "queues"),
                     "app.Pool.KEPT|1|1|1 app.Task");
    ck_assert_str_eq(REPORT_ROWS(db, "holder bytes", "off-heap"), "app.Buffer.KEPT|64");
    ck_assert_str_eq(REPORT_ROWS(db, "holder wasted_bytes", "waste"), "app.Box.KEPT|16");
    ck_assert_str_eq(REPORT_ROWS(db, "holder", "thread-locals"), "");
    ck_assert_str_eq(REPORT_ROWS(db, "name", "android"), "");
}
