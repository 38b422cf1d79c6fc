#include "analysis/groups.h"

void groups_free(struct groups *groups) {
    VEC_FREE(groups->all);
    VEC_FREE(groups->members);
    BIG_FREE(groups->number_by_node);
    map_free(&groups->by_key);
}

void groups_add(struct objects *objects, struct groups *groups, uint32_t node, uint64_t key) {
    uint32_t index = map_get(&groups->by_key, key);
    if (!groups->number_by_node &&
        !BIG_NEW(groups->number_by_node, objects->nodes, &objects->error))
        return;
    if (index == MAP_MISSING) {
        index = (uint32_t)groups->all.count;
        if (!PUSH(objects, groups->all, (struct group){.largest = node}) ||
            !map_put(&groups->by_key, key, index, &objects->error))
            return;
    }
    struct group *group = &groups->all.items[index];
    if (group->objects++ && retained_by(objects, node) > retained_by(objects, group->largest))
        group->largest = node;
    groups->number_by_node[node] = index + 1;
    (void)PUSH(objects, groups->members, node);
}

enum answer { UNKNOWN, ASKING, NO, YES };

/* Whether some member dominates the node. `answers` remembers that for the nodes on the way up. */
static bool is_below_member(struct objects *objects, const struct groups *groups, uint8_t *answers,
                            uint32_t node) {
    uint32_t first = dominator_above(objects, node), top = first;
    for (; top && !groups->number_by_node[top] && !answers[top];
         top = dominator_above(objects, top))
        answers[top] = ASKING;
    bool is_below = top && (groups->number_by_node[top] || answers[top] == YES);
    for (; first && answers[first] == ASKING; first = dominator_above(objects, first))
        answers[first] = is_below ? YES : NO;
    return is_below;
}

/* Walks the dominator tree below `top`. The stack has nodes to enter, and groups to leave. */
static void measure_below(struct objects *objects, struct groups *groups, uint32_t top,
                          u64_vec *stack) {
    const uint64_t leaves = (uint64_t)1 << 32;
    (void)PUSH(objects, *stack, top);
    while (stack->count && objects_ok(objects)) {
        uint64_t step = stack->items[--stack->count];
        if (step & leaves) {
            groups->all.items[(uint32_t)step].members_above--;
            continue;
        }
        uint32_t node = (uint32_t)step, number = groups->number_by_node[node];
        if (number && !groups->all.items[number - 1].members_above++)
            groups->all.items[number - 1].retained_bytes += retained_by(objects, node);
        if (number)
            (void)PUSH(objects, *stack, leaves | (number - 1));
        FOR_EACH_NODE (below, objects, COLUMN_DOMINATED_START, node)
            if (below != top && dominator_above(objects, below) == node) /* or it is damaged */
                (void)PUSH(objects, *stack, below);
    }
}

void groups_measure(struct objects *objects, struct groups *groups) {
    map_free(&groups->by_key);
    AUTO_BIG uint8_t *answers = big_new(objects->nodes, 1, &objects->error);
    u64_vec stack = {0};
    for (size_t i = 0; answers && i < groups->members.count && objects_ok(objects); i++)
        if (!is_below_member(objects, groups, answers, groups->members.items[i]))
            measure_below(objects, groups, groups->members.items[i], &stack);
    VEC_FREE(stack);
}
