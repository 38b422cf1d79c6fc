#include "samples.h"

#include <sys/stat.h>

const char *const sample_names[SAMPLES] = {"hotspot",
                                           "agent",
                                           "1.0",
                                           "jvmpi",
                                           "art",
                                           "graalvm",
                                           "obfuscated",
                                           "dalvik-profiler",
                                           "dalvik-snapshot",
                                           "jvmti.txt",
                                           "jvmpi.txt",
                                           "dalvik.txt",
                                           "old.txt",
                                           "oldest.txt",
                                           "ours.txt"};

uint64_t dump_frame(struct dump *dump, uint32_t class_serial, const char *name,
                    const char *signature, int32_t line) {
    uint64_t name_id = dump_utf8(dump, name), source_id = dump_utf8(dump, "SourceFile");
    uint64_t signature_id = signature ? dump_utf8(dump, signature) : 0, id = ++dump->last_serial;
    dump_record(dump, TAG_FRAME, "iiii44",
                VALUES(id, name_id, signature_id, source_id, class_serial, (uint32_t)line));
    return id;
}

static struct dump *hotspot(void) {
    struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t name = dump_string(dump, "main"), array = dump_object_array(dump, VALUES(name, 0));
    uint64_t cls = DUMP_CLASS(dump, "java/lang/Thread", "name, boolean daemon", .constant = name,
                              .statics = {{"ALL", TYPE_OBJECT, array}, {"n", TYPE_LONG, 1}});
    uint32_t trace = dump_trace(dump, 1, "T.run");
    dump_reference_class(dump, "Weak");
    uint64_t thread = dump_instance(dump, cls, VALUES(name));
    dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    uint64_t weak = dump_reference(dump, "Weak", dump_byte_array(dump, 9));
    dump_thread_root(dump, thread, 1, trace);
    dump_local(dump, weak, 1);
    return dump;
}

static struct dump *agent(void) {
    struct dump *dump = dump_new_empty("1.0.1", ID_SIZE_4);
    dump_record(dump, TAG_CONTROL_SETTINGS, "42", VALUES(3, 4));
    uint32_t thread = dump_start_thread(dump, "main"), trace = dump_trace(dump, thread, "A.b A.c");
    dump_record(dump, TAG_END_THREAD, "4", VALUES(thread));
    uint64_t cls = DUMP_CLASS(dump, "Node", "next", .deferred = true);
    dump_root(dump, dump_instance(dump, cls, VALUES(0)));
    dump_class_record(dump, cls);
    dump_flush_heap(dump, TAG_HEAP_DUMP);
    dump_sites(dump, VALUES(0, dump_class_serial(dump, cls), trace, 16, 1, 32, 2));
    dump_samples(dump, VALUES(5, trace));
    return dump;
}

/* Types are letters, and there is one kind of array record. */
static struct dump *version_1_0(void) {
    struct dump *dump = dump_new_empty("1.0", ID_SIZE_4);
    uint64_t cls = DUMP_CLASS(dump, "Node", .deferred = true);
    uint64_t data = dump_utf8(dump, "data"), size = dump_utf8(dump, "size");
    dump_sub_record(dump, SUB_CLASS, "i4iiiiii4222i1i1",
                    VALUES(cls, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 2, data, '[', size, 'I'));
    dump_sub_record(dump, SUB_INSTANCE, "i4i4i4", VALUES(0x1108, 0, cls, 8, 0x2210, 3));
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44i222", VALUES(0x2210, 0, 3, TYPE_CHAR, 1, 2, 3));
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44ii", VALUES(0x3318, 0, 1, cls, 0x1108));
    dump_root(dump, 0x3318);
    dump_flush_heap(dump, TAG_HEAP_DUMP);
    return dump;
}

/* Arrays name the class of their elements. */
static struct dump *jvmpi(void) {
    struct dump *dump = dump_new_empty("1.0.1", ID_SIZE_4);
    dump_record(dump, TAG_CONTROL_SETTINGS, "42", VALUES(1, 4));
    uint64_t node = DUMP_CLASS(dump, "Node"), nodes = DUMP_CLASS(dump, "[LNode;");
    dump_instance(dump_at(dump, 0x1108), node, NULL, 0);
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44ii", VALUES(0x2210, 0, 1, node, 0x1108));
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44ii", VALUES(0x3318, 0, 1, nodes, 0x2210));
    dump_root(dump, 0x3318);
    dump_flush_heap(dump, TAG_HEAP_DUMP);
    return dump;
}

static struct dump *art(void) {
    struct dump *dump = dump_new_empty("1.0.3", ID_SIZE_4);
    dump_record(dump, TAG_TRACE, "444", VALUES(0, 0, 0));
    uint64_t object = DUMP_CLASS(dump, "java.lang.Object", "shadow$_klass_, int shadow$_monitor_",
                                 .instance_size = 8);
    uint64_t string = DUMP_CLASS(dump, "java.lang.String", "int count, value", .super = object,
                                 .instance_size = 16);
    uint64_t app = DUMP_CLASS(dump, "com.shop.App", "title", .super = object, .instance_size = 12,
                              .statics = {{"$class$status", TYPE_INT, 1}});
    dump_sub_record(dump, SUB_HEAP_SWITCH, "4i", VALUES('A', dump_utf8(dump, "app")));
    dump_instance(dump_at(dump, 0x1000), string, VALUES(4, 0x1008));
    dump_array(dump_at(dump, 0x1008), TYPE_BYTE, 4, "shop");
    dump_instance(dump_at(dump, 0x2000), app, VALUES(0x1000));
    dump_sub_record(dump, SUB_ARRAY_WITHOUT_DATA, "i441", VALUES(0x3000, 0, 5, TYPE_INT));
    dump_sub_record(dump, SUB_UNREACHABLE, "i", VALUES(0x3000));
    dump_sub_record(dump, SUB_ROOT_JNI_MONITOR, "i44", VALUES(0x2000, 1, 0));
    dump_sub_record(dump, SUB_ROOT_VM_INTERNAL, "i", VALUES(object));
    /* Allocation tracking gives the system's id of a thread. */
    dump_trace(dump, 4711, "com.shop.App.start");
    return dump;
}

/* A class's id is one more than the address of its class object, which is an instance too. */
static struct dump *graalvm(void) {
    struct dump *dump = dump_new_empty("1.0.2", ID_SIZE_8);
    DUMP_CLASS(dump_at(dump, 0x1001), "java/lang/Object", .instance_size = 8);
    uint64_t hub = DUMP_CLASS(dump_at(dump, 0x2001), "java/lang/Class", .instance_size = 96);
    uint64_t node = DUMP_CLASS(dump_at(dump, 0x3001), "Node", "type", .instance_size = 16);
    for (uint64_t address = 0x1000; address <= 0x3000; address += 0x1000) {
        dump_instance(dump_at(dump, address), hub, NULL, 0);
        dump_sub_record(dump, SUB_ROOT_JNI_GLOBAL, "ii", VALUES(address, 0));
    }
    dump_thread_root(dump, 0, 1, dump_trace(dump, 1, "Node.run"));
    dump_local(dump, dump_instance(dump_at(dump, 0x4000), node, VALUES(0x3000)), 1);
    return dump;
}

/* For shop.map. Trace N has the Nth frame alone. */
static struct dump *obfuscated(void) {
    static const struct {
        const char *name, *signature;
        int32_t line;
    } frames[] = {{"a", "()J", 2}, {"a", "()J", 6},  {"b", "(La/b;)V", -1},
                  {"b", NULL, -1}, {"c", "()V", 72}, {"kept", "()V", 9}};
    struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cart = DUMP_CLASS(dump, "a/a", "a, int a", .statics = {{"b", TYPE_OBJECT}});
    uint64_t item = dump_object(dump, "a/b", "a", 0), items = DUMP_CLASS(dump, "[La/b;");
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44ii", VALUES(0x1108, 0, 1, items, item));
    dump_root(dump, dump_instance(dump, cart, VALUES(0x1108)));
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        uint64_t frame = dump_frame(dump, dump_class_serial(dump, cart), frames[i].name,
                                    frames[i].signature, frames[i].line);
        dump_record(dump, TAG_TRACE, "444i", VALUES(i + 1, 0, 1, frame));
    }
    dump_samples(dump, VALUES(3, 1, 4, 2));
    return dump;
}

/* Every class has the id 0, no frame has a signature, and line -2 means native. */
static struct dump *dalvik_profiler(void) {
    struct dump *dump = dump_new_empty("1.0.2", ID_SIZE_4);
    dump_record(dump, TAG_CONTROL_SETTINGS, "42", VALUES(2, 4));
    uint32_t thread = dump_start_thread(dump, "main");
    dump_record(dump, TAG_LOAD_CLASS, "4i4i", VALUES(1, 0, 0, dump_utf8(dump, "a.Queue")));
    dump_record(dump, TAG_LOAD_CLASS, "4i4i", VALUES(2, 0, 0, dump_utf8(dump, "a.Looper")));
    uint64_t poll = dump_frame(dump, 1, "poll", NULL, -2);
    uint64_t loop = dump_frame(dump, 2, "loop", NULL, 110);
    dump_record(dump, TAG_TRACE, "444ii", VALUES(300001, thread, 2, poll, loop));
    dump_samples(dump, VALUES(6, 300001));
    return dump;
}

static struct sample_file dalvik_snapshot(void) {
    static const char bytes[] = "\0\1\0\2"
                                "\0\6a.View\0\2"
                                "\0\4draw\0\1\0\2\0\3\0\4\0\5\0\6\0\7\0\10"
                                "\0\4draw\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                "\0\2[I\0\1"
                                "\0\5clone\0\0\0\0\0\0\0\0\0\0\0\11\0\0\0\0";
    return (struct sample_file){(const uint8_t *)bytes, sizeof bytes - 1};
}

struct sample_file sample_of(struct dump *dump) {
    const byte_vec *bytes = dump_bytes(dump);
    return (struct sample_file){
        memcpy(NEW_ARRAY(uint8_t, bytes->count), bytes->items, bytes->count), bytes->count};
}

struct sample_file sample_of_text(const char *text) {
    return (struct sample_file){(const uint8_t *)text, strlen(text)};
}

struct sample_file sample_at(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    REQUIRE(file && stat(path, &status) == 0, "there is no %s below this folder", path);
    uint8_t *bytes = NEW_ARRAY(uint8_t, status.st_size);
    size_t count = fread(bytes, 1, status.st_size, file);
    fclose(file);
    return (struct sample_file){bytes, count};
}

struct sample_file sample_named(const char *name) {
    static struct dump *(*const builders[BINARY_SAMPLES])(void) = {
        hotspot, agent, version_1_0, jvmpi, art, graalvm, obfuscated, dalvik_profiler};
    for (size_t i = 0; i < BINARY_SAMPLES; i++) {
        if (strcmp(name, sample_names[i]) == 0) {
            AUTO_DUMP struct dump *dump = builders[i]();
            return sample_of(dump);
        }
    }
    return strcmp(name, "dalvik-snapshot") == 0 ? dalvik_snapshot()
                                                : sample_at(format("testdata/samples/%s", name));
}
