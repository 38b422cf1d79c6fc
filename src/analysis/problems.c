#include "analysis/problems.h"

#include "analysis/memory.h"
#include "base/sort.h"

#define MIB ((uint64_t)1 << 20)

/* What a thing costs outside the heap, roughly. These only rank. */
enum { STACK_BYTES = 256 << 10, CLASS_BYTES = 8 << 10 };
enum { LONG_BACKLOG = 1000, STUCK_BACKLOG = 100, MANY_MAPPINGS = 10000 };

void diagnosis_free(struct diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->problems.count; i++)
        path_free(&diagnosis->problems.items[i].path);
    VEC_FREE(diagnosis->problems);
    suspects_free(&diagnosis->suspects);
    waits_free(&diagnosis->waits);
    VEC_FREE(diagnosis->crowds);
    VEC_FREE(diagnosis->backlogs);
    loader_groups_free(&diagnosis->loader_groups);
    off_heap_free(&diagnosis->off_heap);
}

/* The path is that of `held`, or with NO_NODE a copy of `path`. */
static void add(struct analysis *analysis, struct diagnosis *diagnosis, struct problem problem,
                uint32_t held, const struct path *path) {
    if (held)
        path_to(analysis, held, &problem.path);
    for (size_t i = 0; !held && path && i < path->steps.count; i++)
        (void)PUSH(analysis->objects, problem.path.steps, path->steps.items[i]);
    problem.path.owner = !held && path ? path->owner : problem.path.owner;
    if (!PUSH(analysis->objects, diagnosis->problems, problem))
        path_free(&problem.path);
}

static void add_deadlocks(struct analysis *analysis, struct diagnosis *diagnosis) {
    enum { MAX_DEADLOCKS = 100 };
    const struct waits *waits = &diagnosis->waits;
    bool is_added[MAX_DEADLOCKS + 1] = {true};
    for (size_t i = 0; i < waits->locks.count; i++) {
        const struct lock *lock = &waits->locks.items[i];
        if (lock->deadlock > MAX_DEADLOCKS || is_added[lock->deadlock])
            continue;
        is_added[lock->deadlock] = true;
        add(analysis, diagnosis,
            (struct problem){PROBLEM_DEADLOCK, lock->node, .weight = UINT64_MAX, .lock = lock},
            lock->node, NULL);
    }
}

static void add_crowds(struct analysis *analysis, struct diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->crowds.count; i++) {
        const struct crowd *crowd = &diagnosis->crowds.items[i];
        uint32_t thread = crowd->typical->thread.node,
                 lock = crowd->lock ? crowd->lock->node : NO_NODE;
        bool is_virtual = rule_of(analysis->objects, thread, ROLE_VIRTUAL_THREAD);
        add(analysis, diagnosis,
            (struct problem){PROBLEM_THREADS, lock ? lock : thread, crowd->retained_bytes,
                             crowd->retained_bytes +
                                 (is_virtual ? 0 : crowd->threads * STACK_BYTES),
                             .known = {crowd->known, .items = -1}, .crowd = crowd},
            lock ? lock
            : crowd->kind == CROWD_IDLE
                ? role_node(analysis->objects, thread, ROLE_THREAD, FIELD_BLOCKER)
                : NO_NODE,
            NULL);
    }
}

static bool is_on_path(const struct path *path, uint32_t node) {
    for (size_t i = 0; node && i < path->steps.count; i++)
        if (path->steps.items[i].node == node)
            return true;
    return false;
}

/* Libraries queue small things for themselves, and take them in bursts. */
static bool is_housekeeping(const struct backlog *backlog) {
    return !backlog->executor && !backlog->blocked_producers && backlog->retained_bytes < 4 * MIB &&
           !(backlog->owner && backlog->owner->tier == TIER_APPLICATION);
}

/* A scheduler has many tasks by design, so only their size makes it a problem. A full queue that
 * nobody waits for or works on is a pool of idle things. */
static bool is_backed_up(struct objects *objects, const struct diagnosis *diagnosis,
                         const struct backlog *backlog) {
    bool is_full = backlog->bound > 0 && (int64_t)backlog->tasks >= backlog->bound;
    const struct waiter *worker = waiter_at(&diagnosis->waits, backlog->worker.node);
    if (is_full && !backlog->executor && !backlog->blocked_producers && !backlog->workers)
        return false;
    for (size_t i = 0; i < diagnosis->suspects.count; i++)
        if (diagnosis->suspects.items[i].node == backlog->queue)
            return true;
    bool is_stuck = backlog->executor && worker && worker->state != STATE_RUNNABLE &&
                    backlog->alike_workers == backlog->workers;
    return !rule_of(objects, backlog->queue, ROLE_SCHEDULED_QUEUE) && !is_housekeeping(backlog) &&
           (is_full || backlog->tasks >= (is_stuck ? STUCK_BACKLOG : LONG_BACKLOG));
}

static bool is_one_holder(const struct link *owner, const struct link *other) {
    return owner && owner == other && owner->kind != LINK_LOCAL;
}

static struct problem *backlog_held_by(struct diagnosis *diagnosis, const struct link *owner) {
    for (size_t i = 0; i < diagnosis->problems.count; i++) {
        struct problem *problem = &diagnosis->problems.items[i];
        if (problem->backlog && is_one_holder(problem->backlog->owner, owner))
            return problem;
    }
    return NULL;
}

static void add_backlogs(struct analysis *analysis, struct diagnosis *diagnosis) {
    enum { MAX_PROBLEMS = 100 };
    for (size_t i = 0; i < diagnosis->backlogs.count; i++) {
        const struct backlog *backlog = &diagnosis->backlogs.items[i];
        if (!is_backed_up(analysis->objects, diagnosis, backlog))
            continue;
        struct problem *same = backlog_held_by(diagnosis, backlog->owner);
        uint32_t node = backlog->executor ? backlog->executor : backlog->queue;
        uint64_t weight = backlog->retained_bytes + backlog->blocked_producers * STACK_BYTES;
        if (same) {
            same->more_queues++;
            same->more_items += backlog->tasks;
            same->bytes += backlog->retained_bytes;
            same->weight += weight;
        } else if (diagnosis->problems.count < MAX_PROBLEMS) {
            add(analysis, diagnosis,
                (struct problem){PROBLEM_BACKLOG, node, backlog->retained_bytes, weight,
                                 .backlog = backlog},
                node, NULL);
        }
    }
}

static void add_loader_groups(struct analysis *analysis, struct diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->loader_groups.count; i++) {
        const struct loader_group *group = &diagnosis->loader_groups.items[i];
        add(analysis, diagnosis,
            (struct problem){PROBLEM_LOADERS, group->example, group->bytes,
                             group->bytes + group->classes * CLASS_BYTES, .loaders = group},
            NO_NODE, &group->path);
    }
}

/* A few large buffers are usually meant, unless they near a limit. What a pool has reserved but not
 * given out is no leak, and what it has lost always is. */
static bool is_too_much(const struct diagnosis *diagnosis, const struct memory_group *group) {
    enum { MANY_BUFFERS = 64 };
    const struct off_heap *all = &diagnosis->off_heap;
    uint64_t limit = group->has_cleaner ? all->jvm.limit_bytes
                     : is_pool(group)   ? all->library.limit_bytes
                                        : 0;
    bool is_at_limit = group->kind != MEMORY_HEAP_POOL &&
                       ((limit && group->used_bytes >= limit / 2) ||
                        (diagnosis->ran_out == OUT_OF_DIRECT && group == all->groups.items));
    if (group->kind == MEMORY_MODULE_IMAGE || (group->is_collectable && !is_at_limit))
        return false;
    if (group->kind == MEMORY_MAPPED)
        return group->count >= MANY_MAPPINGS;
    if (is_pool(group))
        return is_at_limit || unreleased_bytes(group) + group->pool.collected_bytes >= 16 * MIB ||
               group->used_bytes >= 32 * MIB;
    return is_at_limit || group->bytes >= (group->count >= MANY_BUFFERS ? 32 : 512) * MIB;
}

static void add_off_heap(struct analysis *analysis, struct diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->off_heap.groups.count; i++) {
        const struct memory_group *group = &diagnosis->off_heap.groups.items[i];
        uint32_t node = is_held_in_pool(group) ? group->pool.live_example : group->example;
        if (is_too_much(diagnosis, group))
            add(analysis, diagnosis,
                (struct problem){group->kind == MEMORY_HEAP_POOL ? PROBLEM_HEAP : PROBLEM_OFF_HEAP,
                                 node, group->used_bytes, group->used_bytes, .memory = group},
                group->is_collectable || group->is_lost ? NO_NODE : node, NULL);
    }
}

/* The same static in many copies of a class is large because the copies are many. */
static bool is_in_each_loader(struct objects *objects, const struct problem *problem,
                              const struct suspect *suspect) {
    for (size_t i = 0; problem->loaders && suspect->objects > 1 && i < suspect->path.steps.count;
         i++) {
        const struct object_class *cls =
            class_described_by(objects, suspect->path.steps.items[i].node);
        if (cls &&
            class_of(objects, node_of(objects, cls->loader_id)) == class_of(objects, problem->node))
            return true;
    }
    return false;
}

/* Whether the suspect's memory is only what this problem costs. */
static bool explains(struct analysis *analysis, const struct diagnosis *diagnosis,
                     const struct problem *problem, const struct suspect *suspect) {
    if (problem->backlog)
        return is_on_path(&suspect->path, problem->backlog->queue) ||
               is_on_path(&suspect->path, problem->backlog->executor) ||
               (problem->more_queues &&
                is_one_holder(problem->backlog->owner, suspect->path.owner));
    if (problem->loaders)
        return suspect->kind == SUSPECT_LOADERS ||
               (suspect->path.owner && suspect->path.owner == problem->path.owner);
    if (problem->memory)
        return (suspect->path.owner && suspect->path.owner == problem->path.owner &&
                diagnosis->ran_out != OUT_OF_HEAP) ||
               heap_pool_around(analysis->objects, &diagnosis->off_heap, suspect->node) ==
                   problem->memory;
    if (!problem->crowd)
        return false;
    if (suspect->objects > 1 && suspect->objects <= 2 * problem->crowd->threads &&
        class_of(analysis->objects, suspect->node) ==
            class_of(analysis->objects, problem->crowd->typical->thread.node))
        return true;
    const struct waiter *waiter = waiter_at(&diagnosis->waits, suspect->inner);
    for (size_t i = suspect->path.steps.count; !waiter && suspect->objects > 1 && i-- > 0;)
        waiter = waiter_at(&diagnosis->waits, suspect->path.steps.items[i].node);
    return is_on_path(&suspect->path, problem->node) ||
           (waiter && suspect->kind != SUSPECT_THREAD_LOCAL &&
            waiter->stack == problem->crowd->typical->stack);
}

static bool is_absorbed(struct analysis *analysis, struct diagnosis *diagnosis,
                        const struct suspect *suspect) {
    for (size_t i = 0; i < diagnosis->problems.count; i++) {
        struct problem *problem = &diagnosis->problems.items[i];
        if (is_in_each_loader(analysis->objects, problem, suspect))
            return true;
        if (!explains(analysis, diagnosis, problem, suspect))
            continue;
        if (problem->memory)
            return true;
        uint64_t more = suspect->bytes - min_u64(suspect->bytes, problem->bytes);
        problem->bytes += more;
        problem->weight += more;
        problem->suspect = problem->suspect ? problem->suspect : suspect;
        return true;
    }
    return false;
}

/* A cache or a ring that has reached its bound grows no further. 0 if the node has none such. */
static int64_t bound_reached(struct objects *objects, const struct suspect *suspect,
                             uint32_t node) {
    int64_t bound = integer_or(role_value(objects, node, ROLE_BOUNDED_CACHE, FIELD_CAPACITY), 0),
            size = integer_or(role_value(objects, node, ROLE_BOUNDED_CACHE, FIELD_SIZE),
                              suspect->items >= 0 ? suspect->items
                                                  : (int64_t)suspect->main_class.objects);
    return bound > 0 && size >= bound - bound / 25 && size - bound / 25 <= bound ? bound : 0;
}

static int64_t bound_around(struct objects *objects, const struct suspect *suspect) {
    int64_t bound = bound_reached(objects, suspect, collection_inside(objects, suspect->node));
    for (size_t i = suspect->path.steps.count; !bound && i-- > 0;) {
        bound = bound_reached(objects, suspect, suspect->path.steps.items[i].node);
        if (suspect->path.steps.items[i].link == suspect->path.owner)
            break;
    }
    return bound;
}

/* What the JVM needs for itself is never the cause. A full cache is one only if it or its items
 * are huge. */
static bool is_by_design(struct objects *objects, const struct diagnosis *diagnosis,
                         const struct suspect *suspect) {
    if (heap_pool_around(objects, &diagnosis->off_heap, suspect->node))
        return diagnosis->ran_out != OUT_OF_HEAP;
    for (size_t i = 0; i < suspect->path.steps.count; i++) {
        uint32_t node = suspect->path.steps.items[i].node;
        struct object_class *described = class_described_by(objects, node);
        if (class_is(objects, described ? described : class_of(objects, node), ROLE_BASELINE))
            return suspect->bytes < 128 * MIB;
    }
    return (rule_of(objects, suspect->inner, ROLE_BASELINE) && suspect->bytes < 128 * MIB) ||
           (suspect->bytes / (MIB / 8) < (uint64_t)bound_around(objects, suspect) &&
            diagnosis->ran_out != OUT_OF_HEAP && suspect->bytes < 256 * MIB);
}

/* In a small heap, something always has a large share. Several may fill a heap together. */
static bool is_large(const struct diagnosis *diagnosis, const struct suspect *suspect) {
    uint64_t percent = suspect->bytes * 100 / diagnosis->live_bytes;
    if (diagnosis->ran_out == OUT_OF_HEAP &&
        (percent >= 15 || suspect == diagnosis->suspects.items))
        return true;
    if (suspect->is_diffuse)
        return suspect->bytes >= 64 * MIB && percent >= 25;
    uint64_t together = 0;
    for (size_t i = 0; i < diagnosis->suspects.count; i++)
        together += diagnosis->suspects.items[i].bytes;
    bool fill_heap = together >= 64 * MIB && together / 3 >= diagnosis->live_bytes / 4;
    return (suspect->bytes >= 8 * MIB && (percent >= 15 || fill_heap)) ||
           (suspect->bytes >= 32 * MIB && percent >= 10);
}

static void add_suspects(struct analysis *analysis, struct diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->suspects.count; i++) {
        const struct suspect *suspect = &diagnosis->suspects.items[i];
        if (!is_absorbed(analysis, diagnosis, suspect) && is_large(diagnosis, suspect) &&
            !is_by_design(analysis->objects, diagnosis, suspect))
            add(analysis, diagnosis,
                (struct problem){PROBLEM_HEAP, suspect->node, suspect->bytes, suspect->bytes,
                                 .suspect = suspect,
                                 .bound = bound_around(analysis->objects, suspect)},
                NO_NODE, &suspect->path);
    }
}

/* A problem in the memory that ran out comes before the others, but for deadlocks. */
static void rank(struct diagnosis *diagnosis) {
    static const enum memory memory_of[] = {[PROBLEM_OFF_HEAP] = OUT_OF_DIRECT,
                                            [PROBLEM_LOADERS] = OUT_OF_METASPACE,
                                            [PROBLEM_THREADS] = OUT_OF_THREADS,
                                            [PROBLEM_DEADLOCK] = OUT_OF_NOTHING};
    for (size_t i = 0; i < diagnosis->problems.count; i++) {
        struct problem *problem = &diagnosis->problems.items[i];
        if (diagnosis->ran_out == OUT_OF_HEAP && problem->kind != PROBLEM_DEADLOCK)
            problem->weight = problem->kind == PROBLEM_OFF_HEAP ? 0 : problem->bytes;
        else if (diagnosis->ran_out && memory_of[problem->kind] == diagnosis->ran_out)
            problem->weight |= (uint64_t)1 << 62;
    }
}

static int by_weight(const void *left, const void *right) {
    const struct problem *a = left, *b = right;
    return a->weight != b->weight ? compare_u64(b->weight, a->weight)
                                  : compare_u64(a->node, b->node);
}

void diagnose(struct analysis *analysis, struct diagnosis *diagnosis) {
    diagnosis->live_bytes = find_suspects(analysis, &diagnosis->suspects);
    diagnosis->ran_out = memory_that_ran_out(analysis, &diagnosis->ran_out_in);
    find_waits(analysis, &diagnosis->waits);
    find_crowds(analysis, &diagnosis->waits, &diagnosis->crowds);
    find_backlogs(analysis, &diagnosis->waits, &diagnosis->backlogs);
    find_loader_groups(analysis, &diagnosis->loader_groups);
    find_off_heap(analysis, &diagnosis->off_heap);
    add_deadlocks(analysis, diagnosis);
    add_backlogs(analysis, diagnosis);
    add_loader_groups(analysis, diagnosis);
    add_crowds(analysis, diagnosis);
    add_off_heap(analysis, diagnosis);
    add_suspects(analysis, diagnosis);
    for (size_t i = 0; i < diagnosis->problems.count && objects_ok(analysis->objects); i++) {
        struct problem *problem = &diagnosis->problems.items[i];
        const struct suspect *suspect = problem->suspect;
        if (problem->kind != PROBLEM_THREADS && problem->kind != PROBLEM_DEADLOCK)
            problem->known =
                recognise(analysis, &problem->path, suspect ? suspect->inner : problem->node,
                          suspect ? suspect->main_class.class_name : NULL);
    }
    rank(diagnosis);
    VEC_SORT(diagnosis->problems, by_weight);
}
