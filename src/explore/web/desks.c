#include "explore/web/desks.h"

#include <pthread.h>
#include <time.h>

#include "base/os.h"
#include "report/listing.h"

#define MS 1000000ULL        /* in nanoseconds */
#define QUICK_NS (50 * MS)   /* an older loan is slow work */
#define STUCK_NS (1000 * MS) /* nobody waits for an older loan */
#define SPARE_NS (1000 * MS) /* an idle desk is closed after this, */
#define LAST_NS (10000 * MS) /* but the one used last only after this, and if memory is high */

enum { MOST_QUICK_LOANS = 3, HIGH_BYTES = 100 << 20 };

struct slot {
    struct desk desk;
    enum { CLOSED, IDLE, LENT } state;
    uint64_t since;
    uint64_t memory_limit; /* of a workspace that is alone */
};

struct desks {
    const struct pinned *file, *old;
    pthread_mutex_t lock;
    pthread_cond_t returned;
    struct slot slots[MAX_DESKS];
    atomic_bool has_worked; /* since the memory was measured */
    bool is_high;           /* by that measure */
};

struct desks *desks_new(const struct pinned *file, const struct pinned *old, struct error *err) {
    struct desks *desks = allocate(sizeof *desks, err);
    if (desks)
        *desks = (struct desks){file, old, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    return desks;
}

static void close_desk(struct desk *desk) {
    workspace_close(desk->workspace);
    workspace_close(desk->old);
    json_decref(desk->warnings);
    *desk = (struct desk){0};
}

void desks_free(struct desks *desks) {
    for (size_t i = 0; desks && i < MAX_DESKS; i++)
        close_desk(&desks->slots[i].desk);
    free(desks);
}

static unsigned loans_younger_than(const struct desks *desks, uint64_t age) {
    uint64_t now = os_now_ns();
    unsigned count = 0;
    for (const struct slot *slot = desks->slots; slot < desks->slots + MAX_DESKS; slot++)
        count += slot->state == LENT && now - slot->since < age;
    return count;
}

/* The one that was used last, since its caches are warm; else a closed one; else NULL. */
static struct slot *best_slot(struct desks *desks) {
    struct slot *best = NULL;
    for (struct slot *slot = desks->slots; slot < desks->slots + MAX_DESKS; slot++)
        if (slot->state != LENT && (!best || slot->since > best->since))
            best = slot;
    return best;
}

static void wait_a_moment(struct desks *desks) {
    uint64_t until = (os_date_ms() + 10) * MS;
    pthread_cond_timedwait(
        &desks->returned, &desks->lock,
        &(struct timespec){(time_t)(until / 1000 / MS), (long)(until % (1000 * MS))});
}

/* A burst of quick requests shares a few desks, which is faster than opening one for each. */
static struct slot *take_slot(struct desks *desks, const atomic_bool *cancelled,
                              struct error *err) {
    for (; not_cancelled(cancelled, err); wait_a_moment(desks)) {
        struct slot *slot = best_slot(desks);
        if (slot && loans_younger_than(desks, QUICK_NS) < MOST_QUICK_LOANS) {
            slot->state = LENT;
            slot->since = os_now_ns();
            return slot;
        }
        if (!slot && !loans_younger_than(desks, STUCK_NS)) {
            error_record(err, ERROR_RESOURCES,
                         "%d slow requests are running; cancel one, or try again later", MAX_DESKS);
            break;
        }
    }
    return NULL;
}

static void hear(void *desk, const char *message) {
    json_array_append_new(((struct desk *)desk)->warnings,
                          report_text(message, &(struct error){0}));
}

static bool furnish(struct desks *desks, struct slot *slot, bool with_old, struct error *err) {
    struct desk *desk = &slot->desk;
    struct listener listener = {hear, desk};
    json_decref(desk->warnings);
    desk->warnings = json_array();
    if (!pinned_is_intact(desks->file, err) || (with_old && !pinned_is_intact(desks->old, err)))
        return false;
    if (!desk->workspace && (desk->workspace = pinned_workspace(desks->file, listener, err)))
        slot->memory_limit = desk->workspace->memory_limit;
    if (with_old && !desk->old)
        desk->old = pinned_workspace(desks->old, listener, err);
    return desk->workspace && !error_is_set(err);
}

struct desk *desks_borrow(struct desks *desks, bool with_old, const atomic_bool *cancelled,
                          struct error *err) {
    pthread_mutex_lock(&desks->lock);
    struct slot *slot = take_slot(desks, cancelled, err);
    unsigned sharers = loans_younger_than(desks, UINT64_MAX);
    pthread_mutex_unlock(&desks->lock);
    if (!slot)
        return NULL;
    if (!furnish(desks, slot, with_old, err)) {
        desks_return(desks, &slot->desk);
        return NULL;
    }
    slot->desk.workspace->memory_limit =
        max_u64(slot->memory_limit / max_u64(sharers, 1), LEAST_MEMORY_BYTES);
    return &slot->desk;
}

void desks_return(struct desks *desks, struct desk *desk) {
    struct slot *slot = (struct slot *)desk;
    if (!slot)
        return;
    pthread_mutex_lock(&desks->lock);
    slot->state = IDLE;
    slot->since = os_now_ns();
    desks->has_worked = true;
    pthread_cond_signal(&desks->returned);
    pthread_mutex_unlock(&desks->lock);
}

static bool is_spare(struct desks *desks, const struct slot *slot, bool is_high) {
    uint64_t age = os_now_ns() - slot->since;
    return slot->state == IDLE &&
           (slot == best_slot(desks) ? is_high && age > LAST_NS : age > SPARE_NS);
}

static bool close_spare_desks(struct desks *desks, bool is_high) {
    bool has_closed = false;
    for (struct slot *slot = desks->slots; slot < desks->slots + MAX_DESKS; slot++) {
        struct desk spare = {0};
        pthread_mutex_lock(&desks->lock);
        if (is_spare(desks, slot, is_high)) {
            spare = slot->desk;
            *slot = (struct slot){0};
            has_closed = true;
        }
        pthread_mutex_unlock(&desks->lock);
        close_desk(&spare);
    }
    return has_closed;
}

void desks_tidy(struct desks *desks) {
    if (atomic_exchange(&desks->has_worked, false)) {
        if (os_resident_bytes() > HIGH_BYTES)
            os_trim_heap();
        desks->is_high = os_resident_bytes() > HIGH_BYTES;
    }
    if (close_spare_desks(desks, desks->is_high)) {
        os_trim_heap();
        desks->has_worked = true;
    }
}
