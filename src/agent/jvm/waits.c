#include "agent/jvm/waits.h"

#include "base/os.h"

struct open_wait {
    uint32_t serial;     /* 0 in a free slot */
    uint32_t row;        /* in a free slot: the next one, from 1 */
    uint64_t counted_us; /* up to when, since the recording began */
};

static VEC(struct open_wait) slots;
static uint32_t first_free;  /* from 1 */
static uint32_t last_serial; /* it goes on from one recording to the next */

static uint64_t recorded_us(uint64_t time_ns) {
    return (max_u64(time_ns, agent.start_ns) - agent.start_ns) / 1000;
}

static void count_until(struct open_wait *wait, uint64_t time_us) {
    if (time_us <= wait->counted_us)
        return;
    profile_add_wait(&agent.profile, wait->row, wait->counted_us, time_us, 0);
    wait->counted_us = time_us;
}

wait_token waits_begin(uint32_t trace, const char *lock_class, uint64_t start_ns) {
    struct tally_key key = {trace, profile_class(&agent.profile, lock_class)};
    last_serial = last_serial % UINT32_MAX + 1;
    struct open_wait wait = {last_serial, profile_row(&agent.profile, TALLY_MONITORS, key),
                             recorded_us(start_ns)};
    profile_add_wait(&agent.profile, wait.row, wait.counted_us, wait.counted_us, 1);
    if (!first_free && !VEC_PUSH(slots, &agent.profile.error, (struct open_wait){0}))
        return 0;
    uint32_t slot = first_free ? first_free - 1 : (uint32_t)slots.count - 1;
    first_free = slots.items[slot].row;
    slots.items[slot] = wait;
    return (uint64_t)wait.serial << 32 | slot;
}

void waits_end(wait_token token, uint64_t end_ns) {
    uint32_t slot = (uint32_t)token;
    if (!token || slot >= slots.count || slots.items[slot].serial != token >> 32)
        return;
    count_until(&slots.items[slot], recorded_us(end_ns));
    slots.items[slot] = (struct open_wait){.row = first_free};
    first_free = slot + 1;
}

void waits_refresh(void) {
    uint64_t now_us = recorded_us(os_now_ns());
    for (size_t i = 0; i < slots.count; i++)
        if (slots.items[i].serial)
            count_until(&slots.items[i], now_us);
}

bool waits_go_on(void) {
    for (size_t i = 0; i < slots.count; i++)
        if (slots.items[i].serial)
            return true;
    return false;
}

void waits_stop(void) {
    VEC_FREE(slots);
    first_free = 0;
}
