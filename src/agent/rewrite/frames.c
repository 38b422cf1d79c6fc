/* Writes the stack map frames again: at their new offsets, with the token after the old locals,
 * and with more for the trampolines and our handlers. A frame is stored as a change from the one
 * before, so the old table is replayed for each part of the new code that needs its frames. */
#include "agent/rewrite/method.h"

enum item_tag {
    ITEM_TOP,
    ITEM_INTEGER,
    ITEM_FLOAT,
    ITEM_DOUBLE,
    ITEM_LONG,
    ITEM_NULL,
    ITEM_UNINITIALIZED_THIS,
    ITEM_OBJECT,
    ITEM_UNINITIALIZED,
};

enum frame_kind {
    SAME = 0,
    ONE_ON_STACK = 64,
    RESERVED = 128,
    ONE_ON_STACK_EXTENDED = 247,
    SAME_EXTENDED = 251, /* those around it chop or append locals */
    FULL = 255,
};

struct item {
    uint8_t tag;
    uint16_t operand; /* a class, or the new offset of a `new` */
};

struct items {
    struct item *items;
    uint32_t count, capacity;
};

struct frames {
    struct method *method;
    struct buffer *out;
    struct items locals, stack;
    bool locals_are_written; /* by the last frame in `out` */
    uint32_t count, next_offset;
};

/* Where the frames of one replay go. */
enum part { AT_HEAD = HEAD, AT_TAIL = TAIL, IN_PLACE };

static bool push(struct items *list, struct item item) {
    if (list->count == list->capacity)
        return false;
    list->items[list->count++] = item;
    return true;
}

static struct item item_for(struct constants *constants, struct class_text type) {
    switch (type.bytes[0]) {
    case 'F':
        return (struct item){ITEM_FLOAT};
    case 'D':
        return (struct item){ITEM_DOUBLE};
    case 'J':
        return (struct item){ITEM_LONG};
    case 'L':
        type = (struct class_text){type.bytes + 1, type.size - 2};
        return (struct item){ITEM_OBJECT, add_class(constants, type)};
    case '[':
        return (struct item){ITEM_OBJECT, add_class(constants, type)};
    default:
        return (struct item){ITEM_INTEGER};
    }
}

static bool start_from_descriptor(struct frames *frames) {
    struct method *method = frames->method;
    struct rewriter *rewriter = method->rewriter;
    struct item this = {method->is_constructor ? ITEM_UNINITIALIZED_THIS : ITEM_OBJECT,
                        rewriter->file.this_class};
    frames->locals.count = frames->stack.count = 0;
    frames->locals_are_written = false;
    if (!spend(method, method->names.descriptor.size) ||
        (!method->is_static && !push(&frames->locals, this)))
        return false;
    struct class_text rest = arguments_of(method->names.descriptor);
    for (struct class_text type; (type = take_type(&rest)).size;)
        if (!push(&frames->locals, item_for(&rewriter->constants, type)))
            return false;
    return true;
}

static bool read_items(const struct method *method, struct cursor *in, unsigned count,
                       struct items *list) {
    while (count--) {
        struct item item = {(uint8_t)cursor_uint(in, 1)};
        if (item.tag >= ITEM_OBJECT)
            item.operand = cursor_u16(in);
        if (item.tag == ITEM_UNINITIALIZED) {
            if (!is_boundary(method, item.operand))
                return false;
            item.operand = (uint16_t)instruction_at(method, item.operand)->at;
        }
        if (in->overrun || item.tag > ITEM_UNINITIALIZED || !push(list, item))
            return false;
    }
    return true;
}

static bool read_frame(struct frames *frames, struct cursor *in, uint32_t *delta) {
    const struct method *method = frames->method;
    unsigned kind = (unsigned)cursor_uint(in, 1);
    *delta = kind < RESERVED ? kind % ONE_ON_STACK : cursor_u16(in);
    frames->stack.count = 0;
    if (kind < ONE_ON_STACK || kind == SAME_EXTENDED)
        return true;
    if (kind < RESERVED || kind == ONE_ON_STACK_EXTENDED)
        return read_items(method, in, 1, &frames->stack);
    frames->locals_are_written = false;
    if (kind == FULL) {
        frames->locals.count = 0;
        return read_items(method, in, cursor_u16(in), &frames->locals) &&
               read_items(method, in, cursor_u16(in), &frames->stack);
    }
    if (kind > SAME_EXTENDED)
        return read_items(method, in, kind - SAME_EXTENDED, &frames->locals);
    if (kind < ONE_ON_STACK_EXTENDED || SAME_EXTENDED - kind > frames->locals.count)
        return false;
    frames->locals.count -= SAME_EXTENDED - kind;
    return true;
}

static void put_items(struct buffer *out, const struct items *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        put_u8(out, list->items[i].tag);
        if (list->items[i].tag >= ITEM_OBJECT)
            put_u16(out, list->items[i].operand);
    }
}

static bool write_locals(struct frames *frames) {
    struct method *method = frames->method;
    const struct items *locals = &frames->locals;
    bool has_token = method->rewriter->plan->times;
    uint32_t slots = locals->count;
    for (uint32_t i = 0; i < locals->count; i++)
        slots += locals->items[i].tag == ITEM_LONG || locals->items[i].tag == ITEM_DOUBLE;
    if (slots > method->max_locals)
        return false;
    uint32_t unused = has_token ? method->max_locals - slots : 0;
    if (!spend(method, 3 * locals->count + unused))
        return false;
    put_u16(frames->out, locals->count + unused + has_token);
    put_items(frames->out, locals);
    while (unused--)
        put_u8(frames->out, ITEM_TOP);
    if (has_token)
        put_u8(frames->out, ITEM_LONG);
    frames->locals_are_written = true;
    return true;
}

static bool write_frame(struct frames *frames, uint32_t offset) {
    struct buffer *out = frames->out;
    uint32_t delta = offset - frames->next_offset, on_stack = frames->stack.count;
    frames->next_offset = offset + 1;
    frames->count++;
    if (!frames->locals_are_written || on_stack > 1) {
        put_u8(out, FULL);
        put_u16(out, delta);
        if (!write_locals(frames))
            return false;
        put_u16(out, on_stack);
    } else if (delta < ONE_ON_STACK) {
        put_u8(out, (on_stack ? ONE_ON_STACK : SAME) + delta);
    } else {
        put_u8(out, on_stack ? ONE_ON_STACK_EXTENDED : SAME_EXTENDED);
        put_u16(out, delta);
    }
    put_items(out, &frames->stack);
    return true;
}

/* The probes of a constructor count on local 0, so no frame may give it up. */
static bool keeps_this(const struct frames *frames, const struct instruction *instruction) {
    const struct rewrite_plan *plan = frames->method->rewriter->plan;
    return instruction->phase != BEFORE_SUPER || !(plan->times || plan->constructors) ||
           (frames->locals.count && frames->locals.items[0].tag == ITEM_UNINITIALIZED_THIS) ||
           give_up(frames->method, WHY_LOST_THIS);
}

static bool starts_with_frame(struct cursor in) {
    bool has_any = cursor_u16(&in);
    uint64_t kind = cursor_uint(&in, 1);
    return has_any && (kind < RESERVED ? kind % ONE_ON_STACK : cursor_u16(&in)) == 0;
}

static bool replay(struct frames *frames, struct cursor in, enum part part) {
    const struct method *method = frames->method;
    if (!start_from_descriptor(frames))
        return false;
    /* The jump around the head needs a frame to land on. */
    if (part == IN_PLACE && method->has_head && !starts_with_frame(in) &&
        !write_frame(frames, method->instructions[0].start))
        return false;
    for (uint32_t left = cursor_u16(&in), old = 0, delta; left; left--, old++) {
        if (!read_frame(frames, &in, &delta) || in.overrun || (old += delta) >= method->code_size ||
            !is_boundary(method, old))
            return false;
        const struct instruction *instruction = instruction_at(method, old);
        uint32_t offset = part == IN_PLACE ? instruction->start : instruction->trampolines[part];
        if (!keeps_this(frames, instruction) ||
            ((part == IN_PLACE || offset) && !write_frame(frames, offset)))
            return false;
    }
    return !in.overrun && !cursor_left(&in);
}

static bool write_old_frames(struct frames *frames, struct cursor old) {
    const struct method *method = frames->method;
    bool may_have_tail = method->new_size > INT16_MAX;
    return (!method->has_head || replay(frames, old, AT_HEAD)) && replay(frames, old, IN_PLACE) &&
           (!may_have_tail || replay(frames, old, AT_TAIL));
}

/* A handler may forget every local but an uninitialized `this`. */
static bool write_unwinder_frame(struct frames *frames, enum phase phase) {
    struct method *method = frames->method;
    if (!method->unwinders[phase])
        return true;
    frames->locals.count = frames->stack.count = 0;
    frames->locals_are_written = false;
    uint16_t throwable = add_class(&method->rewriter->constants, text_of("java/lang/Throwable"));
    return (phase == AFTER_SUPER ||
            push(&frames->locals, (struct item){ITEM_UNINITIALIZED_THIS})) &&
           push(&frames->stack, (struct item){ITEM_OBJECT, throwable}) &&
           write_frame(frames, method->unwinders[phase]);
}

bool write_frames(struct method *method, struct cursor old, struct buffer *out) {
    uint32_t locals = method->max_locals, stack = method->max_stack + 1u;
    AUTO_FREE struct item *items = malloc((locals + stack) * sizeof *items);
    if (!items)
        return give_up(method, WHY_NO_MEMORY);
    struct frames frames = {method, out, {items, 0, locals}, {items + locals, 0, stack}};
    size_t count_at = out->size;
    put_u16(out, 0);
    bool written = (!old.pos || write_old_frames(&frames, old)) &&
                   write_unwinder_frame(&frames, BEFORE_SUPER) &&
                   write_unwinder_frame(&frames, AFTER_SUPER);
    patch_uint(out, count_at, 2, frames.count);
    return written || give_up(method, WHY_MALFORMED);
}
