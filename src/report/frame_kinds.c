#include "report/frame_kinds.h"

#include <string.h>

bool frame_kinds_read(struct frame_kinds *kinds, sqlite3 *db, bool with_native, struct error *err) {
    AUTO_STMT sqlite3_stmt *rows =
        sql_prepare(db,
                    "SELECT iif(?1, native_trace_serial, trace_serial),"
                    " iif(?1, frame_kinds, replace(frame_kinds, 'x', '')), count FROM activity"
                    " WHERE frame_kinds NOT NULL AND count > 0",
                    err);
    for (bool more = SQL_FIND(rows, err, sql_int(with_native)); more && !error_is_set(err);
         more = sql_next(rows, err)) {
        const char *letters = sql_column_text(rows, 1);
        uint64_t trace = sql_column_u64(rows, 0);
        struct kinds_of_stack stack = {kinds->letters.count, letters ? strlen(letters) : 0,
                                       sqlite3_column_int64(rows, 2),
                                       map_get(&kinds->by_trace, trace)};
        if (stack.depth && bytes_append(&kinds->letters, letters, stack.depth, err) &&
            VEC_PUSH(kinds->stacks, err, stack))
            map_put(&kinds->by_trace, trace, kinds->stacks.count - 1, err);
    }
    return !error_is_set(err);
}

void frame_kinds_free(struct frame_kinds *kinds) {
    VEC_FREE(kinds->stacks);
    VEC_FREE(kinds->letters);
    map_free(&kinds->by_trace);
}

void frame_kinds_add(const struct frame_kinds *kinds, uint64_t trace, size_t depth,
                     struct kind_counts *counts) {
    for (uint32_t at = map_get(&kinds->by_trace, trace); at != MAP_MISSING;
         at = kinds->stacks.items[at].next) {
        const struct kinds_of_stack *stack = &kinds->stacks.items[at];
        if (depth >= stack->depth)
            continue;
        int64_t *sum = &counts->of[frame_kind_of((char)kinds->letters.items[stack->start + depth])];
        if (__builtin_add_overflow(*sum, stack->samples, sum))
            *sum = INT64_MAX;
    }
}

json_t *kind_counts_json(const struct kind_counts *counts) {
    json_t *known = NULL;
    for (enum frame_kind kind = FRAME_INTERPRETED; kind <= FRAME_NATIVE; kind++)
        if (counts->of[kind])
            json_object_set_new(known = known ? known : json_object(), frame_kind_name(kind),
                                json_integer(counts->of[kind]));
    return known;
}
