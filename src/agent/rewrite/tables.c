/* Writes the tables that follow a method's code, with the new offsets.
 *
 * Type annotations and unknown attributes of the code are dropped: they may hold offsets, and
 * neither a JVM nor reflection reads them. */
#include "agent/rewrite/method.h"

/* Joins neighbouring stretches of code that have the same handler of ours into one row. */
struct coverage {
    const struct method *method;
    struct buffer *out;
    uint32_t start, rows;
    enum phase phase;
};

static void put_handler(struct buffer *out, uint32_t start, uint32_t end, uint32_t target,
                        uint16_t type) {
    put_u16(out, start);
    put_u16(out, end);
    put_u16(out, target);
    put_u16(out, type);
}

static void cover_from(struct coverage *coverage, uint32_t offset, enum phase phase) {
    if (phase == coverage->phase)
        return;
    uint32_t unwinder = coverage->method->unwinders[coverage->phase];
    if (unwinder && offset > coverage->start) {
        put_handler(coverage->out, coverage->start, offset, unwinder, 0);
        coverage->rows++;
    }
    coverage->start = offset;
    coverage->phase = phase;
}

/* No frame suits both sides of super(...), so the call itself has no handler. */
static uint32_t write_unwinding(const struct method *method, struct buffer *out) {
    struct coverage coverage = {method, out};
    for (uint32_t i = 0; i < method->count; i++) {
        const struct instruction *instruction = &method->instructions[i];
        cover_from(&coverage, instruction->start,
                   method->is_constructor ? instruction->phase : AFTER_SUPER);
        if (instruction->receiver == RECEIVER_THIS) {
            cover_from(&coverage, instruction->at, UNREACHED);
            cover_from(&coverage, instruction[1].start - instruction->after, AFTER_SUPER);
        }
    }
    cover_from(&coverage, method->instructions[method->count].start, UNREACHED);
    return coverage.rows;
}

static bool write_handlers(struct method *method, struct buffer *out) {
    const struct instruction *instructions = method->instructions;
    size_t count_at = out->size;
    put_u16(out, 0);
    for (uint32_t i = 0; i < method->handler_count; i++) {
        struct handler handler = method->handlers[i];
        put_handler(out, instructions[handler.first].start, instructions[handler.end].start,
                    instructions[handler.target].start, handler.type);
    }
    uint32_t count =
        method->handler_count + (method->unwind_size ? write_unwinding(method, out) : 0);
    patch_uint(out, count_at, 2, count);
    return count <= UINT16_MAX || give_up(method, "too many handlers");
}

/* What starts with the method, such as its first line and its arguments, still does. */
static uint32_t new_start(const struct method *method, uint32_t offset) {
    return offset ? instruction_at(method, offset)->start : 0;
}

static bool write_lines(const struct method *method, struct cursor in, struct buffer *out) {
    uint16_t count = cursor_u16(&in);
    put_u16(out, count);
    while (count--) {
        uint16_t start = cursor_u16(&in);
        if (in.overrun || start >= method->code_size)
            return false;
        put_u16(out, new_start(method, start));
        put_u16(out, cursor_u16(&in));
    }
    return !in.overrun && !cursor_left(&in);
}

static bool write_variables(const struct method *method, struct cursor in, struct buffer *out) {
    uint16_t count = cursor_u16(&in);
    put_u16(out, count);
    while (count--) {
        uint32_t start = cursor_u16(&in), end = start + cursor_u16(&in);
        struct cursor rest = cursor_take(&in, 6); /* the name, the type and the slot */
        if (in.overrun || !is_boundary(method, start) || !is_boundary(method, end))
            return false;
        put_u16(out, new_start(method, start));
        put_u16(out, new_start(method, end) - new_start(method, start));
        put_bytes(out, rest.pos, cursor_left(&rest));
    }
    return !in.overrun && !cursor_left(&in);
}

static bool write_stack_map(struct method *method, struct attribute old, struct buffer *out) {
    uint16_t name =
        old.name_index ? old.name_index : add_stack_map_name(&method->rewriter->constants);
    size_t begin = begin_attribute(out, name);
    bool written = write_frames(method, old.body, out);
    end_attribute(out, begin);
    return written;
}

static bool write_attributes(struct method *method, struct buffer *out) {
    const struct class_file *file = &method->rewriter->file;
    struct cursor in = method->attributes;
    struct attribute frames = {0};
    size_t count_at = out->size, count = 0;
    put_u16(out, 0);
    for (unsigned left = cursor_u16(&in); left && !in.overrun; left--) {
        struct attribute old = read_attribute(file, &in);
        bool has_lines = text_is(old.name, "LineNumberTable");
        if (text_is(old.name, "StackMapTable")) {
            frames = old;
        } else if (has_lines || text_is(old.name, "LocalVariableTable") ||
                   text_is(old.name, "LocalVariableTypeTable")) {
            size_t begin = begin_attribute(out, old.name_index);
            if (!(has_lines ? write_lines : write_variables)(method, old.body, out))
                return give_up(method, WHY_MALFORMED);
            end_attribute(out, begin);
            count++;
        }
    }
    bool has_frames =
        file->version >= FIRST_VERSION_WITH_FRAMES && (frames.name_index || method->unwind_size);
    count += has_frames;
    if (in.overrun || cursor_left(&in) || count > UINT16_MAX)
        return give_up(method, WHY_MALFORMED);
    patch_uint(out, count_at, 2, count);
    return !has_frames || write_stack_map(method, frames, out);
}

bool write_tables(struct method *method, struct buffer *out) {
    return write_handlers(method, out) && write_attributes(method, out);
}
