#include "report/export/keep.h"

#include "base/pattern.h"
#include "objects/collections.h"

/* What sizes and the byte order of strings are read from; the last two lines are VisualVM's. */
static const char layout_fields[] =
    "sun.misc.Unsafe.ARRAY_*|sun.misc.Unsafe.ADDRESS_SIZE|"
    "jdk.internal.misc.Unsafe.ARRAY_*|jdk.internal.misc.Unsafe.ADDRESS_SIZE|"
    "jdk.internal.misc.UnsafeConstants.ADDRESS_SIZE0|jdk.internal.misc.UnsafeConstants.BIG_ENDIAN|"
    "java.lang.StringUTF16.*_BYTE_SHIFT|jdk.internal.vm.StackChunk.size|"
    "java.lang.Class$Atomic.annotation*Offset|"
    "java.util.concurrent.FutureTask.*Offset";

struct chooser {
    struct objects *objects;
    struct kept *kept;
    struct error *err;
};

static void keep_object(const struct chooser *to, uint32_t node) {
    id_set_add(&to->kept->objects, id_of(to->objects, node), to->err);
}

/* Up to JDK 6 and in Dalvik, a String may be a part of a longer text, whose rest must go. */
static void keep_string(const struct chooser *to, uint32_t node) {
    struct objects *objects = to->objects;
    uint32_t array = role_node(objects, node, ROLE_STRING, FIELD_ARRAY);
    int64_t first = integer_or(role_value(objects, node, ROLE_STRING, FIELD_START), -1);
    keep_object(to, node);
    if (array && first < 0)
        keep_object(to, array);
    else if (array)
        kept_add(to->kept, &to->kept->array_parts, id_of(objects, array), 2 * (uint64_t)first,
                 2 * ((uint64_t)first +
                      (uint32_t)role_value(objects, node, ROLE_STRING, FIELD_SIZE).bits),
                 to->err);
}

/* What a kept reference field stands for, if that is one value. */
static void keep_target(const struct chooser *to, uint32_t node) {
    const struct object_class *cls = class_of(to->objects, node);
    if (rule_of(to->objects, node, ROLE_STRING))
        keep_string(to, node);
    else if (cls->is_array || rule_of(to->objects, node, ROLE_BOX))
        keep_object(to, node);
}

static void keep_static(const struct chooser *to, struct object_class *cls, uint32_t position) {
    struct objects *objects = to->objects;
    if (cls->statics.items[position].type == TYPE_OBJECT)
        keep_target(
            to, target_in_slot(objects, node_of(objects, cls->id), SLOT_FIRST_STATIC + position));
    else
        kept_add(to->kept, &to->kept->statics, cls->id, position, position + 1, to->err);
}

static void keep_field(const struct chooser *to, struct object_class *cls, uint32_t slot) {
    struct objects *objects = to->objects;
    const struct object_field *field = &cls->fields.items[slot];
    if (field->type != TYPE_OBJECT) {
        kept_add(to->kept, &to->kept->fields, cls->id, field->offset,
                 field->offset + type_width(field->type, 0), to->err);
        return;
    }
    FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, cls->index) {
        if (!class_described_by(objects, node))
            keep_target(to, rule_of(objects, node, ROLE_STRING)
                                ? node
                                : target_in_slot(objects, node, slot));
    }
}

static bool is_named(const struct object_field *field, const char *patterns, struct error *err) {
    AUTO_FREE char *name = allocate_text(err, "%s.%s", field->declared_by->name, field->name);
    return name && any_glob_matches(patterns, name);
}

/* Returns whether any field matches. */
static bool keep_matching(const struct chooser *to, const char *patterns) {
    bool found = false;
    for (uint32_t i = 0; i < to->objects->class_count && !error_is_set(to->err); i++) {
        struct object_class *cls = &to->objects->classes[i];
        struct field_list fields = class_fields_of(to->objects, cls);
        for (uint32_t at = 0; at < fields.count + cls->statics.count; at++) {
            bool is_static = at >= fields.count;
            uint32_t position = is_static ? at - fields.count : at;
            if (!is_named(&(is_static ? cls->statics : fields).items[position], patterns, to->err))
                continue;
            found = true;
            (is_static ? keep_static : keep_field)(to, cls, position);
        }
    }
    return found;
}

/* Those that reports show: its own, its group's, and that of the group above. */
static void keep_names_of_thread(const struct chooser *to, uint32_t thread) {
    enum { MORE_CHARS_THAN_ANY = 64 };
    static const enum meaning names[] = {FIELD_NAME, FIELD_GROUP, FIELD_PARENT_GROUP};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint32_t text = role_node(to->objects, thread, ROLE_THREAD, names[i]);
        AUTO_FREE char *name = string_of(to->objects, text, MORE_CHARS_THAN_ANY);
        if (name && is_jvm_thread_name(name))
            keep_target(to, text);
    }
}

static void keep_jvm_thread_names(const struct chooser *to) {
    AUTO_STMT sqlite3_stmt *threads =
        sql_prepare(to->objects->db, "SELECT object_id FROM root WHERE kind = 'thread'", to->err);
    while (threads && sql_next(threads, to->err))
        keep_names_of_thread(to, node_of(to->objects, sql_column_u64(threads, 0)));
}

/* From JDK 9, VisualVM tells the size of a reference by whether this property is set. Only its name
 * is kept. */
static void keep_layout_property(const struct chooser *to) {
    static const char name[] = "java.vm.compressedOopsMode";
    enum { MAX_PROPERTIES = 100000 };
    struct objects *objects = to->objects;
    int64_t system_id = 0;
    entry_vec entries = {0};
    sql_read_int(objects->db, "SELECT id FROM class WHERE name = 'java.lang.System'", &system_id,
                 to->err);
    collection_entries(objects, node_at(objects, node_of(objects, (uint64_t)system_id), "props"),
                       MAX_PROPERTIES, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        AUTO_FREE char *key = string_of(objects, entries.items[i].key, sizeof name);
        if (key && strcmp(key, name) == 0)
            keep_target(to, entries.items[i].key);
    }
    VEC_FREE(entries);
}

/* Thread records repeat two fields, and a file with no heap has only those. */
static bool keep_in_thread_records(struct kept_names *names, const char *pattern) {
    bool threads = any_glob_matches(pattern, "java.lang.Thread.name");
    bool groups = any_glob_matches(pattern, "java.lang.ThreadGroup.name");
    names->threads |= threads;
    names->groups |= groups;
    return threads || groups;
}

/* By the built-in rules alone, so that no rule can widen what a redacted dump keeps. */
bool keep_choose(sqlite3 *db, const char *patterns, const atomic_bool *cancelled, struct kept *kept,
                 struct error *err) {
    AUTO_OBJECTS struct objects *objects = objects_open(db, NULL, err);
    if (!objects)
        return false;
    objects->cancelled = cancelled;
    struct chooser to = {objects, kept, &objects->error};
    keep_matching(&to, layout_fields);
    keep_layout_property(&to);
    keep_jvm_thread_names(&to);
    AUTO_FREE char *copy = patterns ? allocate_text(to.err, "%s", patterns) : NULL;
    for (char *rest = copy; rest;) {
        const char *pattern = strsep(&rest, "|");
        bool names_threads = keep_in_thread_records(&kept->names, pattern);
        if (!keep_matching(&to, pattern) && !names_threads)
            error_record(to.err, ERROR_INPUT,
                         "--keep '%s' matches no field; name one with the class that declares it, "
                         "such as com.shop.Order.status",
                         pattern);
    }
    return error_forward(err, to.err);
}
