#include "base/queue.h"

static bool precedes(struct queued a, struct queued b) {
    return a.first != b.first ? a.first < b.first : a.second < b.second;
}

bool queue_push(struct queue *queue, struct queued item, struct error *err) {
    if (!VEC_RESERVE(queue->heap, 1, err))
        return false;
    struct queued *items = queue->heap.items;
    size_t at = queue->heap.count++;
    for (; at && precedes(item, items[(at - 1) / 2]); at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = item;
    return true;
}

uint32_t queue_pop(struct queue *queue) {
    struct queued *items = queue->heap.items, last = items[--queue->heap.count];
    uint32_t index = items[0].index;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < queue->heap.count; at = child) {
        child += child + 1 < queue->heap.count && precedes(items[child + 1], items[child]);
        if (!precedes(items[child], last))
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return index;
}
