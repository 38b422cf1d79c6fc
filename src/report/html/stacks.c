/* The stacks of a table. Each shows its top as text, which reads without the script. The script
 * gets them whole, as one tree, so that what they share is written once. */
#include "report/html/html.h"

enum { TEXT_FRAMES = 12 };

/* A number among the frames stands for that many which --frames left out. */
static uint32_t add_stack(struct tree *stacks, const json_t *frames) {
    struct error err = {0}; /* without memory, the stack has only its text */
    uint32_t node = stacks->nodes.count || tree_start(stacks, &err) ? TREE_ROOT : MAP_MISSING;
    for (size_t i = json_array_size(frames); i-- && node != MAP_MISSING;) {
        const json_t *frame = json_array_get(frames, i);
        char gap[48];
        const char *text = json_string_value(frame);
        if (!text)
            snprintf(gap, sizeof gap, "Frames omitted: %lld", json_integer_value(frame));
        node = tree_child(stacks, node, tree_name(stacks, NODE_LIBRARY, text ? text : gap, &err),
                          &err);
    }
    return node;
}

static void put_callers(const struct output *out, const json_t *frames, size_t end) {
    json_int_t omitted = 0;
    for (size_t i = 1; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        if (json_is_integer(frame))
            omitted += json_integer_value(frame);
        else if (omitted || i >= end)
            omitted++;
        else
            html_element(out, "", json_string_value(frame), "\n");
    }
    if (omitted)
        fprintf(out->file, "<span class=\"omitted\">Frames omitted: %lld</span>\n", omitted);
}

void html_stack(const struct output *out, const json_t *frames, struct tree *stacks) {
    const char *first = json_string_value(json_array_get(frames, 0));
    if (json_array_size(frames) < 2) {
        html_element(out, "<div class=\"stack\">", first, "</div>");
        return;
    }
    uint32_t node = stacks ? add_stack(stacks, frames) : MAP_MISSING;
    fputs("<details class=\"stack\"", out->file);
    if (node != MAP_MISSING)
        fprintf(out->file, " data-stack=\"%u\"", node);
    html_element(out, "><summary>", first ? first : "", "</summary><div>");
    put_callers(out, frames, stacks ? TEXT_FRAMES : SIZE_MAX);
    fputs("</div></details>", out->file);
}

void html_stack_data(const struct output *out, const struct tree *stacks) {
    if (!stacks->nodes.count)
        return;
    json_t *names = json_array(), *nodes = json_array();
    for (uint32_t name = 0; name < stacks->names.keys.count; name++)
        json_array_append_new(names, json_string(interner_key(&stacks->names, name) + 1));
    for (size_t node = 0; node < stacks->nodes.count; node++) {
        const struct tree_node *frame = &stacks->nodes.items[node];
        json_array_append_new(nodes, json_integer((json_int_t)(node - frame->parent)));
        json_array_append_new(nodes, json_integer(frame->name));
    }
    json_auto_t *data = json_pack("{so so}", "names", names, "nodes", nodes);
    html_data(out, data);
}
