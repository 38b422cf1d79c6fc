/* Folded stacks, as flame graph tools read them: "thread;outer;inner;class WEIGHT". */
#include <inttypes.h>
#include <string.h>

#include "base/terminal.h"
#include "report/export/profile.h"

/* The bytes of the character at `at` if it would break a line or steer a terminal; else 0. */
static size_t unsafe_bytes(const uint8_t *at) {
    if (at[0] < 0x80)
        return at[0] == ';' || terminal_obeys(at[0]);
    if ((at[0] & 0xE0) == 0xC0)
        return terminal_obeys((at[0] & 0x1Fu) << 6 | (at[1] & 0x3Fu)) ? 2 : 0;
    if ((at[0] & 0xF0) == 0xE0)
        return terminal_obeys((at[0] & 0xFu) << 12 | (at[1] & 0x3Fu) << 6 | (at[2] & 0x3Fu)) ? 3
                                                                                             : 0;
    return 0;
}

/* The format has no escapes. Readers take a number after a last space for a weight, trim spaces,
 * and skip a line that opens with '#'. */
static void write_frame(FILE *out, const char *name, bool is_first) {
    size_t length = strlen(name), tail = length, written = 0;
    while (tail > 0 && strchr("0123456789.+- ", name[tail - 1]))
        tail--;
    if (!is_first)
        putc(';', out);
    for (size_t i = 0; i < length;) {
        size_t unsafe = unsafe_bytes((const uint8_t *)name + i);
        if ((name[i] == ' ' && (i == 0 || i >= tail)) || (name[i] == '#' && i == 0))
            unsafe = 1;
        if (unsafe) {
            fwrite(name + written, 1, i - written, out);
            putc('_', out);
            written = i + unsafe;
        }
        i += unsafe ? unsafe : 1;
    }
    fputs(length ? name + written : "_", out);
}

static bool write_stack(void *context, const struct weighted_stack *stack,
                        struct error *err UNUSED) {
    FILE *out = context;
    if (stack->thread)
        write_frame(out, stack->thread, true);
    if (stack->depth == 0)
        write_frame(out, EMPTY_TRACE_NAME, !stack->thread);
    for (size_t i = 0; i < stack->depth; i++)
        write_frame(out, stack->frames[stack->depth - 1 - i]->method, i == 0 && !stack->thread);
    if (stack->class_name)
        write_frame(out, stack->class_name, false);
    fprintf(out, " %" PRId64 "\n", stack->weight);
    return !ferror(out);
}

bool export_collapsed(sqlite3 *db, const struct export_request *request, FILE *out,
                      struct error *err) {
    const struct profile_kind *kind = export_choose_profile(db, request, err);
    return kind && export_each_stack(db, kind, request->filters, write_stack, out, err);
}
