#include "objects/entry_pages.h"

enum {
    SHORT_WALK = 256, /* entries, which are not worth keeping */
    READ_AHEAD = 64,  /* a walk that is kept goes so many times as far as it must */
};

/* The first entries of a collection. Each is two nodes, unless one of them needs more. */
struct walked {
    uint64_t count;
    bool is_whole, is_wide;
    uint64_t data[];
};

static bool is_narrow(struct entry entry) {
    return entry.key_type == TYPE_OBJECT && entry.value_type <= TYPE_OBJECT && !entry.column;
}

/* Nodes are never UINT32_MAX, so that stands for no value at all. */
static uint64_t narrowed(struct entry entry) {
    return (uint64_t)entry.key << 32 | (entry.value_type ? entry.value : UINT32_MAX);
}

static struct entry widened(uint64_t pair) {
    bool has_value = (uint32_t)pair != UINT32_MAX;
    return (struct entry){(uint32_t)(pair >> 32), has_value ? (uint32_t)pair : NO_NODE, NO_NODE,
                          TYPE_OBJECT, has_value ? TYPE_OBJECT : 0};
}

struct keeper {
    struct objects *objects;
    uint64_t room;
    u64_vec narrow; /* until the first entry that is not */
    entry_vec wide;
};

static bool keep_entry(void *context, struct entry entry) {
    struct keeper *keeper = context;
    if (!keeper->wide.count && is_narrow(entry))
        return PUSH(keeper->objects, keeper->narrow, narrowed(entry)) && --keeper->room;
    for (size_t i = 0; i < keeper->narrow.count; i++)
        (void)PUSH(keeper->objects, keeper->wide, widened(keeper->narrow.items[i]));
    VEC_FREE(keeper->narrow);
    return PUSH(keeper->objects, keeper->wide, entry) && --keeper->room;
}

/* NULL if some part cannot be decoded, which may lie beyond the page and so be no fault of it. */
static const struct walked *keep_walk(struct objects *objects, uint32_t node, uint64_t most) {
    struct keeper keeper = {objects, most};
    bool is_read = !collection_visit(objects, node, keep_entry, &keeper) && objects_ok(objects);
    size_t bytes =
        keeper.wide.count * sizeof(struct entry) + keeper.narrow.count * sizeof(uint64_t);
    struct walked *walked = is_read ? big_new(sizeof *walked + bytes, 1, &objects->error) : NULL;
    if (walked)
        *walked = (struct walked){most - keeper.room, keeper.room > 0, keeper.wide.count > 0};
    if (walked && bytes)
        memcpy(walked->data, walked->is_wide ? (void *)keeper.wide.items : keeper.narrow.items,
               bytes);
    VEC_FREE(keeper.narrow);
    VEC_FREE(keeper.wide);
    return walked ? memo_keep(&objects->memos, MEMO_ENTRIES, node, walked, bytes) : NULL;
}

struct pager {
    struct entry_page *page;
    bool is_map;
    uint64_t needed; /* entries to walk; the collection itself says how many more there are */
};

static bool take_entry(void *context, struct entry entry) {
    const struct pager *pager = context;
    struct entry_page *page = pager->page;
    if (page->total >= page->first && page->total < page->end)
        page->visit(page->context, page->total,
                    pager->is_map ? entry : entry_of((struct value){0}, entry_key(entry)));
    return ++page->total < pager->needed;
}

static void replay(struct objects *objects, const struct walked *walked, struct pager *pager) {
    struct entry_page *page = pager->page;
    for (page->total = page->first;
         page->total < min_u64(page->end, walked->count) && objects_ok(objects);)
        take_entry(pager, walked->is_wide ? ((const struct entry *)walked->data)[page->total]
                                          : widened(walked->data[page->total]));
    page->total = min_u64(walked->count, pager->needed);
}

/* A kept walk that goes far enough, or NULL. */
static const struct walked *walk_for(struct objects *objects, uint32_t node,
                                     const struct pager *pager, uint64_t count) {
    const struct walked *walked = memo_find(&objects->memos, MEMO_ENTRIES, node);
    uint64_t length = min_u64(pager->needed, count);
    if (walked && (walked->is_whole || walked->count >= pager->needed))
        return walked;
    if (!objects->has_rested || length <= SHORT_WALK || pager->page->end >= INT64_MAX)
        return NULL;
    return keep_walk(objects, node, min_u64(pager->needed, UINT64_MAX / READ_AHEAD) * READ_AHEAD);
}

static uint32_t visit_collection(struct objects *objects, uint32_t node, struct entry_page *page) {
    int64_t count = collection_count(objects, node);
    bool stops_early = count >= 0 && page->end < (uint64_t)count;
    struct pager pager = {page, collection_is_map(objects, node),
                          stops_early ? page->end : UINT64_MAX};
    const struct walked *walked = walk_for(objects, node, &pager, (uint64_t)count);
    uint32_t unread = NO_NODE;
    page->total = 0;
    if (walked)
        replay(objects, walked, &pager);
    else
        unread = collection_visit(objects, node, take_entry, &pager);
    if (page->total >= pager.needed)
        page->total = (uint64_t)count;
    return unread;
}

uint32_t visit_entry_page(struct objects *objects, uint32_t node, struct entry_page *page) {
    if (!class_of(objects, node)->is_array)
        return visit_collection(objects, node, page);
    struct array array = array_of(objects, node);
    page->total = array.length;
    for (uint64_t i = page->first; i < min_u64(page->end, array.length) && objects_ok(objects); i++)
        page->visit(page->context, i,
                    entry_of((struct value){0}, array_element(objects, array, (uint32_t)i)));
    return NO_NODE;
}
