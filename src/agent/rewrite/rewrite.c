/* Copies a class file, with new code for each method that can take its probes. */
#include "agent/rewrite/method.h"

/* A token and a number, or an exception and a token. */
enum { PROBE_STACK = 3 };
/* No class of the JDK needs a tenth of this. All of it takes some tens of milliseconds. */
enum { WORK_FOR_CLASS = 1 << 23, WORK_FOR_BYTE = 32 };

static bool write_code(struct method *method, uint16_t name, struct buffer *out) {
    if (method->max_stack > UINT16_MAX - PROBE_STACK)
        return give_up(method, "too deep a stack");
    if (method->new_max_locals > UINT16_MAX)
        return give_up(method, "too many locals");
    size_t begin = begin_attribute(out, name);
    put_u16(out, method->max_stack + (size_t)PROBE_STACK);
    put_u16(out, method->new_max_locals);
    put_u32(out, method->new_size);
    write_instructions(method, out);
    bool written = write_tables(method, out);
    end_attribute(out, begin);
    return written;
}

static void report_calls_of_this(const struct method *method) {
    const struct rewrite_plan *plan = method->rewriter->plan;
    if (!plan->constructors || !plan->calls_this || !method->is_constructor)
        return;
    for (uint32_t i = 0; i < method->count; i++) {
        const struct instruction *instruction = &method->instructions[i];
        if (instruction->calls_this)
            plan->calls_this(plan->context, &method->names,
                             method->probes.size ? instruction->at : instruction->old);
    }
}

/* The constants do not tell: a class that the JVM has restored keeps those of its probes. */
static bool has_probes(const struct method *method) {
    for (uint32_t i = 0; i < method->count; i++)
        if (method->instructions[i].opcode == OP_INVOKESTATIC &&
            text_is(member_of(method, &method->instructions[i]).owner, PROBE_CLASS))
            return true;
    return false;
}

static void free_method(struct method *method) {
    free(method->instructions);
    free(method->index_at);
    free(method->handlers);
    free(method->probes.bytes);
}

/* Writes the new Code attribute, or nothing. `header` has only the method's names and kind. */
static bool rewrite_code(const struct method *header, struct attribute code, struct buffer *out) {
    CLEANUP(free_method) struct method method = *header;
    const struct rewrite_plan *plan = method.rewriter->plan;
    const struct constants *constants = &method.rewriter->constants;
    size_t start = out->size;
    uint32_t refused = constants->refused;
    if (decode_code(&method, code.body) && !has_probes(&method) && choose_probes(&method) &&
        method.probes.size && lay_out(&method) && write_code(&method, code.name_index, out) &&
        constants->refused != refused)
        give_up(&method, "too many constants");
    if (!method.why) {
        report_calls_of_this(&method);
        return method.probes.size;
    }
    out->size = start;
    if (plan->left_alone)
        plan->left_alone(plan->context, &method.names, method.why);
    return false;
}

static void copy_between(struct buffer *out, const uint8_t *start, const uint8_t *end) {
    put_bytes(out, start, (size_t)(end - start));
}

/* True if it got probes. */
static bool copy_method(struct rewriter *rewriter, struct cursor *in, struct buffer *out) {
    const struct class_file *file = &rewriter->file;
    const uint8_t *start = in->pos;
    struct method method = {rewriter, {.class_name = file->name, .source = file->source}};
    method.is_static = cursor_u16(in) & ACC_STATIC;
    method.names.name = constant_text(file, cursor_u16(in));
    method.names.descriptor = constant_text(file, cursor_u16(in));
    method.is_constructor = text_is(method.names.name, "<init>");
    bool is_wanted = !(method.is_constructor && text_is(file->name, "java/lang/Object"));
    bool changed = false;
    unsigned count = cursor_u16(in);
    copy_between(out, start, in->pos);
    while (count--) {
        start = in->pos;
        struct attribute attribute = read_attribute(file, in);
        if (is_wanted && text_is(attribute.name, "Code")) {
            is_wanted = false;
            if ((changed = rewrite_code(&method, attribute, out)))
                continue;
        }
        copy_between(out, start, in->pos);
    }
    return changed;
}

/* The methods are written first, since they add to the constants that precede them. */
static struct rewrite_result copy_class(struct rewriter *rewriter, const uint8_t *bytes,
                                        size_t size, struct buffer *methods) {
    const struct class_file *file = &rewriter->file;
    const struct buffer *added = &rewriter->constants.added;
    struct cursor in = file->methods;
    uint32_t changed = 0;
    for (unsigned count = cursor_u16(&in); count; count--)
        changed += copy_method(rewriter, &in, methods);
    if (!changed)
        return (struct rewrite_result){0};
    struct buffer out = {.failed = methods->failed || added->failed};
    buffer_grow(&out,
                size - (size_t)(in.pos - file->methods.pos - 2) + added->size + methods->size);
    copy_between(&out, bytes, file->pool_end);
    patch_uint(&out, POOL_OFFSET - 2, 2, rewriter->constants.count);
    put_bytes(&out, added->bytes, added->size);
    copy_between(&out, file->pool_end, file->methods.pos + 2);
    put_bytes(&out, methods->bytes, methods->size);
    copy_between(&out, in.pos, in.end);
    return out.failed ? (struct rewrite_result){.why = WHY_NO_MEMORY}
                      : (struct rewrite_result){out.bytes, out.size, changed};
}

struct rewrite_result rewrite_class(const uint8_t *bytes, size_t size,
                                    const struct rewrite_plan *plan) {
    struct rewriter rewriter = {plan, .work_left = WORK_FOR_CLASS + WORK_FOR_BYTE * (uint64_t)size};
    struct rewrite_result result = {.why = class_file_read(&rewriter.file, bytes, size)};
    if (!result.why && !text_is(rewriter.file.name, PROBE_CLASS)) {
        struct buffer methods = {0};
        rewriter.constants.file = &rewriter.file;
        rewriter.constants.count = rewriter.file.constant_count;
        result = copy_class(&rewriter, bytes, size, &methods);
        free(methods.bytes);
        constants_free(&rewriter.constants);
    }
    class_file_free(&rewriter.file);
    return result;
}
