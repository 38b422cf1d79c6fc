/* The tables `class`, `field` and `heap`. */
#include "format/names.h"
#include "import/tables.h"
#include "objects/values.h"

static struct sql_value static_value(const struct field *field) {
    return field->type == TYPE_OBJECT
               ? sql_id(field->value)
               : primitive_for_sql((struct value){field->type, field->value});
}

static void write_fields(sqlite3_stmt *insert, const struct classes *classes, uint32_t index,
                         struct error *err) {
    const struct heap_class *cls = &classes->all.items[index];
    uint32_t statics = cls->record.static_count;
    for (uint32_t i = 0; i < statics + cls->record.field_count && !error_is_set(err); i++) {
        const struct field *field = &class_statics(classes, cls)[i];
        bool is_static = i < statics;
        AUTO_FREE char *name = catalog_text(classes->catalog, field->name_id, err);
        SQL_FIND(insert, err, sql_int(class_row_id(classes, index)), sql_int(is_static),
                 sql_int(is_static ? i : i - statics), sql_text(name),
                 sql_text(type_name(field->type)), is_static ? static_value(field) : SQL_NULL);
    }
}

bool write_classes(sqlite3 *db, const struct classes *classes, bool has_graph, struct error *err) {
    /* OR IGNORE: a garbled id may equal one that we made up. */
    AUTO_STMT sqlite3_stmt *insert_class =
        sql_prepare(db, "INSERT OR IGNORE INTO class VALUES (?,?,?,?,?,?,?,?,?,0,?)", err);
    AUTO_STMT sqlite3_stmt *insert_field =
        sql_prepare(db, "INSERT OR IGNORE INTO field VALUES (?,?,?,?,?,?)", err);
    for (uint32_t i = 0; i < classes->all.count; i++) {
        const struct heap_class *cls = &classes->all.items[i];
        const struct class_totals *totals = &cls->totals;
        if (!cls->record.id && !totals->objects)
            continue;
        write_fields(insert_field, classes, i, err);
        if (!SQL_RUN(insert_class, err, sql_int(class_row_id(classes, i)), sql_text(cls->name),
                     sql_int_if(cls->super != NO_CLASS, cls->record.super_id),
                     sql_id(cls->record.loader_id), sql_int(totals->objects),
                     sql_int(totals->bytes), sql_int_if(has_graph, totals->reachable_objects),
                     sql_int_if(has_graph, totals->reachable_bytes),
                     sql_int_if(has_graph, totals->retained_bytes), sql_int(i)))
            return false;
    }
    return !error_is_set(err);
}

bool write_heap_row(sqlite3 *db, const struct scan *scan, const struct sizing *sizing,
                    struct error *err) {
    AUTO_STMT sqlite3_stmt *insert = sql_prepare(
        db,
        "INSERT INTO heap (objects, bytes, snapshot, record_bytes, layout, layout_basis,"
        " header_bytes, reference_bytes, array_base_bytes, alignment_bytes)"
        " SELECT coalesce(sum(objects), 0), coalesce(sum(bytes), 0), ?,?,?,?,?,?,?,? FROM class",
        err);
    const struct layout *layout = &sizing->layout;
    bool is_known = layout->model != MODEL_STATED;
    return SQL_RUN(insert, err, sql_int(scan->snapshot), sql_int(scan->object_bytes),
                   sql_text(layout->name), sql_text(sizing->basis),
                   sql_int_if(is_known, layout->header), sql_int_if(is_known, layout->reference),
                   sql_int_if(is_known, layout->array_base),
                   sql_int_if(is_known, layout->alignment));
}
