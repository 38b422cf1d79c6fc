#include "report/problem_words.h"

#include <stdarg.h>
#include <string.h>

#include "base/units.h"
#include "format/writer.h"

#define COUNT(number) units_count((int64_t)(number)).text
#define BYTES(number) units_bytes((int64_t)(number)).text

struct telling {
    struct analysis *analysis;
    struct objects *objects;
    const struct diagnosis *diagnosis;
    const struct problem *problem;

    struct writer summary, evidence;
    const char *advice;
    json_t *next, *holder; /* the second if it is not the path's owner */
    struct thread thread;  /* that the problem is about, if one is */
    int64_t count;         /* of what piles up, or -1 */
};

const char *memory_name(enum memory memory) {
    static const char *const names[] = {NULL, "heap", "metaspace", "direct", "threads"};
    return names[memory];
}

/* Adds a sentence to the evidence. */
#define SAY(telling, ...)                                                                          \
    (writer_printf(&(telling)->evidence, "%s", (telling)->evidence.bytes.count ? " " : ""),        \
     writer_printf(&(telling)->evidence, __VA_ARGS__))

static const char *article(const char *name) {
    return name && name[0] && strchr("aeiouAEIOU", name[0]) ? "n" : "";
}

static const char *name_of(struct telling *telling, struct thread thread) {
    return name_of_thread(&telling->analysis->tables, thread.node, thread.name);
}

/* The application's innermost frame, and what that is in. */
static void say_where(struct telling *telling, const char *who, const char *verb, uint32_t trace) {
    struct frame_name frame = frame_to_blame(&telling->analysis->tables, trace), called = {0};
    const frame_vec *stack = stack_of(&telling->analysis->tables, trace);
    for (size_t i = 0; frame.text && i < stack->count && stack->items[i].depth < frame.depth; i++)
        called = stack->items[i];
    if (frame.text && called.text)
        SAY(telling, "%s %s at %s, in %s.%s.", who, verb, frame.text, called.class_name,
            called.method);
    else if (frame.text)
        SAY(telling, "%s %s at %s.", who, verb, frame.text);
}

static json_t *thread_flags(struct telling *telling, const char *reports, struct thread thread) {
    json_auto_t *word = shell_word(thread.name ? thread.name : "");
    if (thread.name && thread.name[0] && !strpbrk(thread.name, "*?"))
        return json_sprintf("%s --thread %s", reports, json_string_value(word));
    json_auto_t *id = json_id_of(telling->objects, thread.node);
    return id ? json_sprintf("--object %s", json_string_value(id)) : json_string("--threads");
}

/* The last object on the path, from the holder on, that retains most of the suspect; or NO_NODE. */
static uint32_t retainer_of(struct objects *objects, const struct suspect *suspect) {
    for (size_t i = suspect->path.steps.count; i-- > 0;) {
        const struct step *step = &suspect->path.steps.items[i];
        if (2 * retained_by(objects, step->node) >= suspect->bytes)
            return step->node;
        if (step->link == suspect->path.owner)
            break;
    }
    return NO_NODE;
}

json_t *flags_after_suspect(struct objects *objects, const struct suspect *suspect) {
    static const char *const by_kind[] = {[SUSPECT_LOADERS] = "--loaders",
                                          [SUSPECT_THREAD_LOCAL] = "--thread-locals",
                                          [SUSPECT_QUEUE] = "--queues"};
    if (suspect->kind != SUSPECT_PLAIN)
        return json_string(by_kind[suspect->kind]);
    if (suspect->objects > 1 && suspect->path.owner && suspect->path.owner->kind == LINK_LOCAL)
        return json_string("--locals");
    uint32_t node = suspect->objects > 1 ? NO_NODE : retainer_of(objects, suspect);
    node = node && suspect->items > 0 ? suspect->node : node;
    json_auto_t *word = node ? json_id_of(objects, node)
                             : shell_word(suspect->objects == 1 && suspect->main_class.class_name
                                              ? suspect->main_class.class_name
                                              : class_of(objects, suspect->node)->name);
    return json_sprintf(!node                ? "--paths %s"
                        : suspect->items > 0 ? "--entries %s"
                                             : "--dominators --under %s",
                        json_string_value(word));
}

/* The steps from the owner on: "It is a Session, which has them in Context.byKey, a HashMap". */
static void say_structure(struct telling *telling) {
    const struct path *path = &telling->problem->path;
    size_t count = path->steps.count, owned = count;
    while (owned-- > 0 && path->steps.items[owned].link != path->owner)
        continue;
    const struct link *inner = NULL;
    for (size_t i = owned + 1; owned < count && i < count; i++)
        inner = link_owns(path->steps.items[i].link) ? path->steps.items[i].link : inner;
    json_auto_t *words = words_of_link(inner);
    const char *outer = owned + 1 < count && owned < count
                            ? class_of(telling->objects, path->steps.items[owned].node)->name
                            : NULL;
    if (outer && inner)
        SAY(telling, "The holder has a%s %s, which keeps them in %s.", article(outer), outer,
            json_string_value(words));
    else if (outer && telling->problem->kind == PROBLEM_HEAP)
        SAY(telling, "The holder has a%s %s.", article(outer), outer);
}

static void say_thread_on_path(struct telling *telling) {
    const struct path *path = &telling->problem->path;
    const struct suspect *suspect = telling->problem->suspect;
    for (size_t i = 0; i + 1 < path->steps.count && !telling->thread.node; i++) {
        uint32_t node = path->steps.items[i].node;
        const struct thread *listed = thread_at(&telling->analysis->tables, node);
        bool is_local = path->steps.items[i + 1].link->kind == LINK_LOCAL;
        if (!rule_of(telling->objects, node, ROLE_THREAD) ||
            (is_local ? path->owner != path->steps.items[i + 1].link
                      : suspect->kind != SUSPECT_THREAD_LOCAL))
            continue;
        telling->thread = listed ? *listed : (struct thread){node};
        SAY(telling,
            suspect->objects > 1 ? "The path is that of thread \"%s\"." : "The thread is \"%s\".",
            name_of(telling, telling->thread));
    }
}

static void say_contents(struct telling *telling) {
    const struct suspect *suspect = telling->problem->suspect;
    json_auto_t *contents = contents_as_json(suspect->contents, MAX_CONTENTS, true),
                *words = contents_in_words(contents);
    if (words)
        SAY(telling, "%s is in %s%s.",
            suspect->bytes * 10 < telling->problem->bytes * 9 ? "Some of the memory" : "The memory",
            suspect->estimated_bytes ? "about " : "", json_string_value(words));
    if (suspect->estimated_bytes)
        SAY(telling, "Of that, %s has other references too, and is estimated from a sample.",
            BYTES(suspect->estimated_bytes));
    json_auto_t *other = words_of_link(suspect->also_held_by);
    if (other)
        SAY(telling, "One is %s, which must let go too.", json_string_value(other));
    if (suspect->allocated_at)
        SAY(telling, "Most was allocated at %s.", suspect->allocated_at);
}

static void say_heavy_field(struct telling *telling) {
    const struct suspect *suspect = telling->problem->suspect;
    json_auto_t *words = words_of_link(suspect->through);
    const char *name = class_of(telling->objects, suspect->kept)->name;
    if (words && suspect->main_class.objects > 1)
        SAY(telling, "Most of it is kept through %s, a%s %s: about %s for each %s.",
            json_string_value(words), article(name), name,
            BYTES(suspect->bytes / suspect->main_class.objects), suspect->main_class.class_name);
}

/* Size alone does not make a leak, and the advice says so unless the heap ran out. */
static const char *heap_advice(const struct telling *telling) {
    const struct suspect *suspect = telling->problem->suspect;
    const struct link *owner = suspect->path.owner;
    if (telling->problem->bound)
        return "Its items are bounded in number, but not in size. Keep less in each, or lower the bound.";
    if (suspect->kind == SUSPECT_THREAD_LOCAL)
        return "Call remove() on the ThreadLocal in a finally block: a pool's threads keep their values for good.";
    if (owner && owner->kind == LINK_LOCAL)
        return "The method keeps all of this at once. Work in batches or stream, and let go of what is done.";
    return telling->diagnosis->ran_out == OUT_OF_HEAP
               ? "Remove items when they are done with, bound them by size or age, or keep less in each."
               : "It may be meant: hprof-diff on a later dump shows whether it grows. If it does, remove items when they are done with, bound them, or keep less in each.";
}

static void tell_heap(struct telling *telling) {
    const struct suspect *suspect = telling->problem->suspect;
    const struct share *main = &suspect->main_class;
    AUTO_FREE char *label = object_label(telling->objects, suspect->node);
    if (suspect->objects > 1)
        writer_printf(&telling->summary, "%s%s objects of %s",
                      suspect->estimated_bytes ? "About " : "", COUNT(suspect->objects), label);
    else if (suspect->items >= 0 && !telling->objects->has_erased_values)
        writer_printf(&telling->summary, "A%s %s has %s item%s", article(label), label,
                      COUNT(suspect->items), suspect->items == 1 ? "" : "s");
    else
        writer_printf(&telling->summary, "A%s %s", article(label), label);
    if (main->class_name && label && strcmp(main->class_name, label) != 0)
        writer_printf(&telling->summary, "%s %s%s %s",
                      suspect->objects > 1  ? " hold"
                      : suspect->items >= 0 ? ", with"
                                            : " holds",
                      suspect->estimated_bytes ? "about " : "", COUNT(main->objects),
                      main->class_name);
    telling->count = suspect->objects > 1  ? (int64_t)suspect->objects
                     : suspect->items >= 0 ? suspect->items
                     : main->objects       ? (int64_t)main->objects
                                           : -1;
    say_structure(telling);
    say_thread_on_path(telling);
    say_heavy_field(telling);
    if (suspect->is_diffuse)
        SAY(telling, "No one structure in it stands out.");
    if (telling->problem->bound)
        SAY(telling, "It has reached its bound of %s.", COUNT(telling->problem->bound));
    telling->advice = heap_advice(telling);
    telling->next = flags_after_suspect(telling->objects, suspect);
}

static void say_lock(struct telling *telling, const char *who, const struct lock *lock) {
    const struct waiter *owner =
        lock ? waiter_numbered(&telling->diagnosis->waits, lock->owner) : NULL;
    if (lock && !lock->class_name)
        SAY(telling, "%s for a synchronized block, whose owner a heap dump does not show.", who);
    else if (owner)
        SAY(telling, "%s for a %s that \"%s\" owns%s.", who, lock->class_name,
            name_of(telling, owner->thread),
            lock->deadlock                     ? ", which is in a deadlock"
            : owner->state == STATE_TERMINATED ? ", and that thread has ended"
                                               : "");
    if (owner && !lock->deadlock)
        say_where(telling, "The owner", "is", owner->thread.trace);
}

static void tell_backlog(struct telling *telling) {
    const struct backlog *backlog = telling->problem->backlog;
    const struct waits *waits = &telling->diagnosis->waits;
    json_auto_t *classes = contents_as_json(backlog->task_classes, MAX_TASK_CLASSES, false),
                *words = contents_in_words(classes);
    bool is_full = backlog->bound > 0 && (int64_t)backlog->tasks >= backlog->bound;
    writer_printf(&telling->summary, "%s %s wait in a%s %s",
                  COUNT(telling->count = (int64_t)backlog->tasks),
                  backlog->executor ? "tasks" : "items",
                  is_full ? " full" : article(class_of(telling->objects, backlog->queue)->name),
                  class_of(telling->objects, backlog->queue)->name);
    if (words)
        SAY(telling, "They are %s.", json_string_value(words));
    if (telling->problem->more_queues)
        SAY(telling, "The holder has %s more backed up, with %s items.",
            COUNT(telling->problem->more_queues), COUNT(telling->problem->more_items));
    if (backlog->cancelled_tasks)
        SAY(telling, "%s were cancelled but not removed.", COUNT(backlog->cancelled_tasks));
    if (backlog->blocked_producers)
        SAY(telling, "%s thread%s to add to it.", COUNT(backlog->blocked_producers),
            backlog->blocked_producers == 1 ? " waits" : "s wait");
    say_structure(telling);
    telling->thread = backlog->worker;
    json_auto_t *who =
        !backlog->executor ? json_sprintf("The thread that seems to drain it, \"%s\",",
                                          name_of(telling, backlog->worker))
        : backlog->workers == 1
            ? json_sprintf("Its one worker, \"%s\",", name_of(telling, backlog->worker))
            : json_sprintf("%s of its %s workers, such as \"%s\",", COUNT(backlog->alike_workers),
                           COUNT(backlog->workers), name_of(telling, backlog->worker));
    if (backlog->workers)
        say_where(telling, json_string_value(who),
                  backlog->executor && backlog->alike_workers > 1 ? "are" : "is",
                  backlog->worker.trace);
    else
        SAY(telling,
            backlog->executor ? "It has no workers." : "No thread was found that takes from it.");
    say_lock(telling, "It waits", lock_of(waits, waiter_at(waits, backlog->worker.node)));
    telling->advice =
        backlog->cancelled_tasks * 2 > backlog->tasks
            ? "Cancelled tasks stay queued until their time. Call setRemoveOnCancelPolicy(true) on the scheduler."
            : "Find why the consumer is stuck, slow or gone, and give its calls timeouts. Bound the queue, so that producers slow down or fail.";
    telling->next = backlog->worker.node
                        ? thread_flags(telling, "--threads --locals", backlog->worker)
                        : json_string("--queues");
}

static void tell_deadlock(struct telling *telling) {
    enum { MAX_TOLD = 6 };
    const struct waits *waits = &telling->diagnosis->waits;
    const struct lock *first = telling->problem->lock, *lock = first;
    uint64_t threads = 0, waiters = 0;
    do {
        const struct waiter *owner = waiter_numbered(waits, lock->owner);
        lock = lock_of(waits, owner);
        waiters += lock->waiters;
        json_auto_t *who = json_sprintf(
            "\"%s\" waits for the %s that \"%s\" owns,", name_of(telling, owner->thread),
            lock->class_name, name_of(telling, waiter_numbered(waits, lock->owner)->thread));
        if (threads++ < MAX_TOLD)
            say_where(telling, json_string_value(who), "and is", owner->thread.trace);
        telling->thread = owner->thread;
    } while (lock != first);
    telling->count = (int64_t)threads;
    writer_printf(&telling->summary,
                  threads == 1 ? "%s thread waits for a lock that it owns"
                               : "%s threads are in a deadlock",
                  COUNT(threads));
    if (waiters > threads)
        writer_printf(&telling->summary, ", and %s more wait behind them",
                      COUNT(waiters - threads));
    if (telling->diagnosis->waits.deadlocks > 1)
        SAY(telling, "The dump has %s deadlocks.", COUNT(telling->diagnosis->waits.deadlocks));
    telling->advice =
        "Take the locks in one fixed order everywhere, or use tryLock with a timeout.";
    telling->next = json_string("--locks");
}

/* Where all is the JDK's, what the thread runs says more than how it waits. */
static struct frame_name frame_of_thread(struct tables *tables, uint32_t trace) {
    struct frame_name frame = frame_to_blame(tables, trace);
    const frame_vec *stack = stack_of(tables, trace);
    for (size_t i = stack->count; frame.tier == TIER_PLUMBING && i-- > 0;)
        if (strcmp(stack->items[i].class_name, "java.lang.Thread") != 0)
            return stack->items[i];
    return frame;
}

static void tell_threads(struct telling *telling) {
    static const char *const advice[] = {
        [CROWD_AT_LOCK] =
            "Find who should release it: a release is often missing on an error path. Wait with a timeout, and bound how many threads may start.",
        [CROWD_ORPHANED] = "Unlock in a finally block.",
        [CROWD_AT_MONITOR] =
            "This may be a deadlock. hprof-record -p PID --monitor dump names the owners.",
        [CROWD_BEHIND_MONITOR] =
            "The owner is blocked on synchronized, so this may be a deadlock. hprof-record -p PID --monitor dump tells.",
        [CROWD_AT_PLACE] =
            "If they are a pool's, find why this call is slow, and give it a timeout. If each was started for one job, stop it when that is done.",
        [CROWD_IDLE] =
            "Use one pool of a size that fits the work. Shut down each executor, and cancel each Timer, that is made for a single job."};
    const struct crowd *crowd = telling->problem->crowd;
    struct thread thread = telling->thread = crowd->typical->thread;
    struct frame_name frame = frame_of_thread(&telling->analysis->tables, thread.trace);
    uint32_t task = role_node(telling->objects, thread.node, ROLE_VIRTUAL_THREAD, FIELD_TASK);
    writer_printf(&telling->summary, "%s %sthread%s ",
                  COUNT(telling->count = (int64_t)crowd->threads),
                  rule_of(telling->objects, thread.node, ROLE_VIRTUAL_THREAD) ? "virtual " : "",
                  crowd->threads == 1 ? "" : "s");
    if (crowd->kind == CROWD_IDLE || crowd->kind == CROWD_AT_MONITOR)
        writer_printf(&telling->summary,
                      crowd->kind == CROWD_IDLE ? "are idle in %s"
                                                : "are blocked on synchronized, at %s",
                      crowd->lock                 ? "one pool"
                      : crowd->kind == CROWD_IDLE ? "many pools or timers"
                      : crowd->places > 1         ? "several places"
                                                  : "one place");
    else if (crowd->lock)
        writer_printf(&telling->summary, "wait%s for one %s", crowd->threads == 1 ? "s" : "",
                      crowd->lock->class_name);
    else
        writer_printf(&telling->summary, "are all at one place");
    json_auto_t *who = json_sprintf("One of them, \"%s\",", name_of(telling, thread));
    if (frame.text && frame.tier == TIER_PLUMBING)
        SAY(telling, "%s runs %s.", json_string_value(who), frame.text);
    else
        say_where(telling, json_string_value(who), "is", thread.trace);
    if (!frame.text)
        SAY(telling, "This JDK does not write their stacks%s%s.", task ? "; they run " : "",
            task ? task_name(telling->analysis, task) : "");
    say_lock(telling, "They wait", lock_of(&telling->diagnosis->waits, crowd->typical));
    const struct link *owner = telling->problem->path.owner;
    if (!owner || (frame.tier == TIER_APPLICATION &&
                   (owner->tier != TIER_APPLICATION || owner->kind == LINK_LOCAL)))
        telling->holder = json_string(frame.text);
    telling->advice =
        crowd->kind == CROWD_AT_PLACE && frame.tier == TIER_LIBRARY
            ? "A library starts these, usually one for each client, pool or connection that the program makes. Share one, and close those that are done with."
            : advice[crowd->kind];
    telling->next = thread.trace && crowd->kind != CROWD_AT_MONITOR &&
                            (!crowd->lock || crowd->kind == CROWD_IDLE || !crowd->lock->owner)
                        ? json_string("--threads --sort same_stack --top 3")
                        : json_string("--locks");
}

static void tell_loaders(struct telling *telling) {
    const struct loader_group *group = telling->problem->loaders;
    writer_printf(&telling->summary, "%s %s%s %s alive, with %s classes",
                  COUNT(telling->count = (int64_t)group->loaders),
                  group->are_stopped ? "stopped " : "",
                  class_of(telling->objects, group->example)->name,
                  group->loaders == 1 ? "is" : "are", COUNT(group->classes));
    say_structure(telling);
    const struct path *path = &telling->problem->path;
    uint32_t entrance = path->steps.count ? path->steps.items[path->steps.count - 1].node : NO_NODE;
    AUTO_FREE char *label = entrance && !rule_of(telling->objects, entrance, ROLE_LOADER)
                                ? object_label(telling->objects, entrance)
                                : NULL;
    if (label)
        SAY(telling, "The holder reaches them through their %s.", label);
    if (group->percent_held < 100)
        SAY(telling, "Of those that were looked at, %u%% are held in this way.",
            group->percent_held);
    SAY(telling, "Their classes, such as %s, take Metaspace too, which a dump does not measure.",
        group->class_name);
    telling->advice =
        "A loader lives while anything refers to it, its classes or their instances. Clear that reference when the code is unloaded, or load the code once and use it again.";
    telling->next = json_string("--loaders");
}

static void tell_pool(struct telling *telling) {
    const struct memory_group *group = telling->problem->memory;
    uint64_t lost = unreleased_bytes(group) + group->pool.collected_bytes;
    bool is_held = is_held_in_pool(group);
    if (is_held)
        writer_printf(&telling->summary, "%s pooled buffers are still held, with %s",
                      COUNT(telling->count = (int64_t)group->pool.live_buffers),
                      BYTES(group->pool.live_bytes));
    else
        writer_printf(&telling->summary, "Pooled buffers with %s were dropped without release()",
                      BYTES(lost));
    SAY(telling, "The pool has reserved %s %s the heap, and %s%s is in use.", BYTES(group->bytes),
        group->kind == MEMORY_POOL ? "outside" : "on", group->pool.may_use_more ? "at least " : "",
        BYTES(group->used_bytes));
    if (group->pool.collected_bytes)
        SAY(telling, "A collection has freed %s that the pool still counts.",
            BYTES(group->pool.collected_bytes));
    if (is_held)
        say_structure(telling);
    else
        SAY(telling, "A dump cannot show who dropped them.");
    telling->advice =
        is_held
            ? "Release each buffer when it is done with, and bound how many may wait."
            : "Call release() on every ByteBuf that is not passed on, in a finally block. -Dio.netty.leakDetection.level=paranoid logs where the lost ones were last used.";
}

static void tell_buffers(struct telling *telling) {
    static const char *const names[] = {[MEMORY_DIRECT] = "direct buffer",
                                        [MEMORY_FOREIGN] = "native buffer",
                                        [MEMORY_MAPPED] = "file mapping",
                                        [MEMORY_ARENA] = "arena block"};
    const struct memory_group *group = telling->problem->memory;
    writer_printf(&telling->summary, "%s %s%s %s outside the heap",
                  COUNT(telling->count = (int64_t)group->count), names[group->kind],
                  group->count == 1 ? " takes" : "s take", BYTES(group->bytes));
    say_structure(telling);
    if (group->is_lost || group->is_collectable)
        SAY(telling,
            group->is_lost
                ? "Their arenas are garbage but were not closed, so nothing will free them."
                : "They are garbage, but no collection has freed them yet.");
    telling->advice =
        group->kind == MEMORY_ARENA
            ? "An arena frees nothing until it ends. Use one for each piece of work, with try-with-resources."
            : "This memory is freed only when its buffer is collected. Let go of buffers when they are done with, or use a few again and again.";
}

static void tell_memory(struct telling *telling) {
    const struct memory_group *group = telling->problem->memory;
    const struct off_heap *all = &telling->diagnosis->off_heap;
    (is_pool(group) ? tell_pool : tell_buffers)(telling);
    if (group->has_cleaner && all->jvm.limit_bytes)
        SAY(telling, "The JVM has reserved %s of direct memory, and may reserve %s.",
            BYTES(all->jvm.reserved_bytes), BYTES(all->jvm.limit_bytes));
    else if (group->kind == MEMORY_POOL && all->library.limit_bytes)
        SAY(telling, "Its limit is %s.", BYTES(all->library.limit_bytes));
    telling->next = json_string("--off-heap");
}

/* False if the dump lacks something that the text names. */
static bool fill_in(const struct telling *telling, const char *text, struct writer *out) {
    const struct known *known = &telling->problem->known;
    int64_t items = known->items >= 0 ? known->items : telling->count;
    struct short_text count = units_count(items), values = units_count((int64_t)known->tag_values);
    const char *const words[][2] = {{"{items}", items < 0 ? NULL : count.text},
                                    {"{name}", known->name},
                                    {"{tag}", known->tag},
                                    {"{values}", values.text}};
    for (size_t length; *text; text += length) {
        size_t i = 0;
        while (i < COUNT_OF(words) && strncmp(text, words[i][0], strlen(words[i][0])) != 0)
            i++;
        if (i < COUNT_OF(words) && !words[i][1])
            return false;
        length = i < COUNT_OF(words) ? strlen(words[i][0]) : 1 + strcspn(text + 1, "{");
        writer_printf(out, "%.*s", i < COUNT_OF(words) ? INT32_MAX : (int)length,
                      i < COUNT_OF(words) ? words[i][1] : text);
    }
    return true;
}

static json_t *text_of(const struct writer *text) {
    return text->bytes.count ? json_stringn((const char *)text->bytes.items, text->bytes.count)
                             : NULL;
}

/* A rule's summary takes the place of ours, which then opens the evidence. */
static void use_rule(struct telling *telling) {
    const struct rule *rule = telling->problem->known.rule;
    struct writer summary = {0};
    telling->advice = rule && rule->advice ? rule->advice : telling->advice;
    if (!rule || !rule->summary || !fill_in(telling, rule->summary, &summary)) {
        writer_free(&summary);
        return;
    }
    json_auto_t *rest = text_of(&telling->evidence);
    writer_printf(&telling->summary, ".%s%s", rest ? " " : "", rest ? json_string_value(rest) : "");
    writer_free(&telling->evidence);
    telling->evidence = telling->summary;
    telling->summary = summary;
}

static void add_size(struct telling *telling) {
    const struct problem *problem = telling->problem;
    uint64_t live = telling->diagnosis->live_bytes;
    bool is_estimate = problem->suspect && problem->suspect->estimated_bytes;
    if (!problem->memory && live && problem->bytes * 20 >= live)
        writer_printf(&telling->summary, ": %s%s, %.0f%% of the live heap",
                      is_estimate ? "about " : "", BYTES(problem->bytes),
                      100 * (double)problem->bytes / (double)live);
}

static void say_what_ran_out(struct telling *telling) {
    static const char *const words[] = {NULL, "The heap", "Metaspace", "Direct buffer memory",
                                        "Memory for threads"};
    const struct diagnosis *diagnosis = telling->diagnosis;
    if (diagnosis->ran_out && diagnosis->ran_out_in.node)
        SAY(telling, "%s ran out, in thread \"%s\".", words[diagnosis->ran_out],
            name_of(telling, diagnosis->ran_out_in));
    else if (diagnosis->ran_out)
        SAY(telling, "%s ran out at some time: the dump has that OutOfMemoryError.",
            words[diagnosis->ran_out]);
}

json_t *problem_as_json(struct analysis *analysis, const struct diagnosis *diagnosis,
                        const struct problem *problem) {
    static const struct {
        const char *name;
        void (*tell)(struct telling *);
    } kinds[] = {[PROBLEM_HEAP] = {"heap", tell_heap},
                 [PROBLEM_OFF_HEAP] = {"off-heap", tell_memory},
                 [PROBLEM_LOADERS] = {"class-loaders", tell_loaders},
                 [PROBLEM_THREADS] = {"threads", tell_threads},
                 [PROBLEM_BACKLOG] = {"backlog", tell_backlog},
                 [PROBLEM_DEADLOCK] = {"deadlock", tell_deadlock}};
    struct telling telling = {analysis, analysis->objects, diagnosis, problem, .count = -1};
    const struct suspect *suspect = problem->suspect;
    (problem->memory ? tell_memory : kinds[problem->kind].tell)(&telling);
    if (suspect)
        say_contents(&telling);
    if (problem == diagnosis->problems.items)
        say_what_ran_out(&telling);
    use_rule(&telling);
    add_size(&telling);
    AUTO_FREE char *label = problem->node ? object_label(analysis->objects, problem->node) : NULL;
    json_t *row = JSON_OBJECT(
        {"kind", json_string(kinds[problem->kind].name)}, {"summary", text_of(&telling.summary)},
        {"bytes", json_count(problem->bytes)},
        {"id", problem->node ? json_count(id_of(analysis->objects, problem->node)) : NULL},
        {"class", json_string(label)},
        {"items", telling.count < 0 ? NULL : json_integer(telling.count)},
        {"estimated_bytes", json_count(suspect ? suspect->estimated_bytes : 0)},
        {"evidence", text_of(&telling.evidence)}, {"advice", json_string(telling.advice)},
        {"ran_out", json_string(memory_name(diagnosis->ran_out))},
        {"thread",
         json_string(telling.thread.node || telling.thread.name ? name_of(&telling, telling.thread)
                                                                : NULL)},
        {"trace_serial", telling.thread.trace ? json_count(telling.thread.trace) : NULL},
        {"steps", steps_as_json(analysis, &problem->path)},
        {"content_classes",
         contents_as_json(suspect ? suspect->contents : NULL, suspect ? MAX_CONTENTS : 0, true)},
        {"_next", telling.next});
    with_holder(row, problem->path.owner, NULL);
    if (telling.holder)
        json_with(row, JSON_MEMBERS(
                           {"held_by", JSON_OBJECT({"field", NULL}, {"kind", json_string("frame")},
                                                   {"frame", json_incref(telling.holder)})},
                           {"holder", telling.holder}));
    writer_free(&telling.summary);
    writer_free(&telling.evidence);
    return row;
}
