#include "analysis/memory.h"

#include <string.h>

static enum memory memory_in_message(const char *message) {
    static const struct {
        const char *word;
        enum memory memory;
    } words[] = {{"direct", OUT_OF_DIRECT},
                 {"native thread", OUT_OF_THREADS},
                 {"metaspace", OUT_OF_METASPACE},
                 {"class space", OUT_OF_METASPACE},
                 {"permgen", OUT_OF_METASPACE}};
    for (size_t i = 0; message && i < COUNT_OF(words); i++)
        if (strcasestr(message, words[i].word))
            return words[i].memory;
    return OUT_OF_NOTHING;
}

/* The JVM makes an error of each kind in advance. Only one that was thrown has both a message and a
 * backtrace. A program may have kept it for long, so one for the heap proves nothing. */
static enum memory memory_in_errors(struct objects *objects) {
    enum { MAX_MESSAGE_CHARS = 200 };
    enum memory memory = OUT_OF_NOTHING;
    FOR_EACH_INSTANCE (node, objects, ROLE_OUT_OF_MEMORY) {
        if (memory || !role_node(objects, node, ROLE_OUT_OF_MEMORY, FIELD_BACKTRACE))
            continue;
        AUTO_FREE char *message =
            string_of(objects, role_node(objects, node, ROLE_OUT_OF_MEMORY, FIELD_MESSAGE),
                      MAX_MESSAGE_CHARS);
        memory = memory_in_message(message);
    }
    return memory;
}

enum memory memory_that_ran_out(struct analysis *analysis, struct thread *thread) {
    enum { TOP_FRAMES = 3 };
    const struct thread *dumped_for = thread_out_of_memory(&analysis->tables);
    if (!dumped_for)
        return memory_in_errors(analysis->objects);
    *thread = *dumped_for;
    const frame_vec *stack = stack_of(&analysis->tables, thread->trace);
    for (size_t i = 0; i < min_u64(stack->count, TOP_FRAMES); i++)
        if (knowledge_method_rule(analysis->objects->knowledge, ROLE_DEFINER,
                                  stack->items[i].class_name, stack->items[i].method))
            return OUT_OF_METASPACE;
    return OUT_OF_HEAP;
}
