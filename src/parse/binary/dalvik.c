#include "parse/binary/dalvik.h"

#include "base/cursor.h"
#include "format/extension.h"

enum { VERSION = 1, MAX_SNAPSHOT_BYTES = 16 << 20, COUNTS = 8 };

struct name {
    const char *text;
    size_t length;
};

static struct name read_name(struct cursor *cursor) {
    size_t length = cursor_uint(cursor, 2);
    const char *text = (const char *)cursor->pos;
    cursor_skip(cursor, length);
    cursor->overrun |= length == 0;
    return (struct name){text, cursor->overrun ? 0 : length};
}

/* The counts run: event thread before others, running before suspended, caller before leaf. */
static bool add_method(struct catalog *catalog, struct name cls, struct name method,
                       struct cursor counts, struct error *err) {
    struct frame frame = {.id = catalog->frames.count + 1,
                          .name_id = catalog_intern(catalog, method.text, method.length, err),
                          .class_serial = catalog_class_named(catalog, cls.text, cls.length, err)};
    CLEANUP(extension_lines_free) struct extension_lines rows = {0};
    for (unsigned i = 0; i < COUNTS; i++)
        extension_row(&rows, "method-count", "liiil", frame.id, !(i & 4), !(i & 2), i & 1,
                      cursor_uint(&counts, 2));
    return catalog_add_frame(catalog, frame, err) && catalog_add_rows(catalog, &rows, err);
}

/* Only checks the layout if `catalog` is NULL. */
static bool walk(const struct reader *reader, struct catalog *catalog, struct error *err) {
    struct cursor cursor = {reader->pos + 2, reader->end};
    for (uint64_t classes = cursor_uint(&cursor, 2); classes > 0 && !cursor.overrun; classes--) {
        struct name cls = read_name(&cursor);
        for (uint64_t methods = cursor_uint(&cursor, 2); methods > 0 && !cursor.overrun;
             methods--) {
            struct name method = read_name(&cursor);
            if (catalog && !add_method(catalog, cls, method, cursor, err))
                return false;
            cursor_skip(&cursor, 2 * COUNTS);
        }
    }
    return !cursor.overrun && cursor_left(&cursor) == 0;
}

bool dalvik_is_snapshot(struct reader *reader) {
    return reader_need(reader, 4) && load_u16(reader->pos) == VERSION &&
           !reader_need(reader, MAX_SNAPSHOT_BYTES) && walk(reader, NULL, NULL);
}

bool dalvik_read_snapshot(struct reader *reader, struct catalog *catalog, struct error *err) {
    catalog->has_samples = true;
    return walk(reader, catalog, err);
}
