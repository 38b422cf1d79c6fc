#include "analysis/memory.h"

#include <string.h>

static enum memory memory_in_message(const char *message) {
    static const struct {
        const char *word;
        enum memory memory;
    } words[] = {{"direct", MEMORY_DIRECT},       {"native thread", MEMORY_THREADS},
                 {"metaspace", MEMORY_METASPACE}, {"class space", MEMORY_METASPACE},
                 {"permgen", MEMORY_METASPACE},   {"heap space", MEMORY_HEAP},
                 {"overhead limit", MEMORY_HEAP}};
    for (size_t i = 0; message && i < COUNT_OF(words); i++)
        if (strcasestr(message, words[i].word))
            return words[i].memory;
    return MEMORY_NONE;
}

/* The JVM makes an error of each kind in advance. Only one that was thrown has both a message and a
 * backtrace. */
static enum memory memory_in_errors(struct objects *objects) {
    enum { MAX_MESSAGE_CHARS = 200 };
    enum memory memory = MEMORY_NONE;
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
            return MEMORY_METASPACE;
    return MEMORY_HEAP;
}
