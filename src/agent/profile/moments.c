#include "agent/profile/moments.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"

enum {
    ROW_BYTES = 12,
    LEAST_MOMENT_BYTES = 4, /* more than some take, which bounds their memory too */
    LONGEST_MOMENT = 64,
    DIGIT_VALUES = 1 << 9,
    MOMENTS_A_WRITE = 1 << 16,
};

uint64_t moments_step_ms(const struct moments *moments) {
    static const uint32_t round[] = {10,    50,    100,    500,    1000,    5000,   10000,
                                     30000, 60000, 300000, 600000, 1800000, 3600000};
    size_t last = COUNT_OF(round) - 1;
    return moments->coarseness <= last ? round[moments->coarseness]
                                       : (uint64_t)round[last] << (moments->coarseness - last);
}

static unsigned digits(int64_t number) {
    unsigned count = number < 0 ? 2 : 1;
    while (number /= 10)
        count++;
    return count;
}

/* In a row, a moment gives its activity as the distance from the one before. */
static unsigned bytes_of(const struct moment *moment, uint32_t activity_before) {
    unsigned bytes = 1 + digits(moment->activity - activity_before);
    bytes += moment->count != 1 || moment->amount ? 1 + digits(moment->count) : 0;
    bytes += moment->amount ? 1 + digits(moment->amount) : 0;
    return (unsigned)max_u64(bytes, LEAST_MOMENT_BYTES);
}

static uint64_t key_of(const struct moment *moment) {
    return (uint64_t)moment->step << 32 | moment->activity;
}

static void sort_by_digit(const struct moment *from, struct moment *to, size_t count,
                          unsigned shift) {
    size_t starts[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[1 + (key_of(&from[i]) >> shift) % DIGIT_VALUES]++;
    for (size_t digit = 0; digit < DIGIT_VALUES; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[(key_of(&from[i]) >> shift) % DIGIT_VALUES]++] = from[i];
}

/* A radix sort, since the program's threads may be waiting: qsort takes five times as long. Without
 * memory for it they stay as they are, which only costs room. */
static void sort(struct moment *all, size_t count) {
    uint64_t varying = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= key_of(&all[i]) ^ key_of(&all[0]);
        is_sorted &= key_of(&all[i - 1]) <= key_of(&all[i]);
    }
    AUTO_BIG struct moment *spare =
        is_sorted ? NULL : big_new(count, sizeof *all, &(struct error){0});
    struct moment *from = all;
    while (spare && varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        struct moment *to = from == all ? spare : all;
        sort_by_digit(from, to, count, shift);
        varying &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
        from = to;
    }
    if (from != all)
        memcpy(all, from, count * sizeof *all);
}

/* Sorts those from `first` to `end`, and moves them down to `to` with one for each key that has
 * not come to nothing. Returns their new end. */
static size_t merge(struct moment *all, size_t first, size_t end, size_t to) {
    if (first < end)
        sort(all + first, end - first);
    while (first < end) {
        struct moment sum = all[first++];
        for (; first < end && key_of(&all[first]) == key_of(&sum); first++) {
            sum.count += all[first].count;
            sum.amount += all[first].amount;
        }
        if (sum.count || sum.amount)
            all[to++] = sum;
    }
    return to;
}

/* Returns the latest step. */
static uint32_t compact(struct moments *moments) {
    struct moment *all = moments->all.items;
    size_t written = merge(all, 0, moments->written, 0);
    moments->all.count = merge(all, moments->written, moments->all.count, written);
    moments->written = written;
    moments->bytes = 0;
    uint32_t latest = 0;
    for (size_t i = 0; i < moments->all.count; i++) {
        bool follows = i && i != written && all[i - 1].step == all[i].step;
        moments->bytes +=
            follows ? bytes_of(&all[i], all[i - 1].activity) : ROW_BYTES + bytes_of(&all[i], 0);
        latest = all[i].step > latest ? all[i].step : latest;
    }
    return latest;
}

static void lengthen_steps(struct moments *moments) {
    uint64_t before = moments_step_ms(moments);
    moments->coarseness++;
    uint32_t factor = (uint32_t)(moments_step_ms(moments) / before);
    for (size_t i = 0; i < moments->all.count; i++)
        moments->all.items[i].step /= factor;
}

/* With one step left there is a moment for each activity, and those have a limit of their own. */
static void make_room(struct moments *moments, uint64_t most_bytes) {
    while (compact(moments) > 0 && moments->bytes > most_bytes / 4 * 3)
        lengthen_steps(moments);
    moments->next_check = moments->bytes + most_bytes / 8;
}

void moments_add(struct moments *moments, uint64_t time_ms, struct moment moment,
                 uint64_t most_bytes, struct error *err) {
    while (time_ms / moments_step_ms(moments) > UINT32_MAX)
        lengthen_steps(moments);
    moment.step = (uint32_t)(time_ms / moments_step_ms(moments));
    uint32_t *recent = &moments->recent[hash_add(0, key_of(&moment)) >> (64 - RECENT_MOMENT_BITS)];
    if (*recent >= moments->written && *recent < moments->all.count &&
        key_of(&moments->all.items[*recent]) == key_of(&moment)) {
        struct moment *known = &moments->all.items[*recent];
        moments->bytes -= bytes_of(known, 0);
        known->count += moment.count;
        known->amount += moment.amount;
        moments->bytes += bytes_of(known, 0);
        return;
    }
    *recent = (uint32_t)moments->all.count;
    bool follows = *recent && moments->all.items[*recent - 1].step == moment.step;
    if (VEC_PUSH(moments->all, err, moment))
        moments->bytes += bytes_of(&moment, 0) + (follows ? 0 : ROW_BYTES);
    if (moments->bytes > max_u64(most_bytes, moments->next_check))
        make_room(moments, most_bytes);
}

static size_t spell(char *text, const struct moment *moment, uint32_t activity_before) {
    int length = snprintf(text, LONGEST_MOMENT, "/%" PRIu32, moment->activity - activity_before);
    if (moment->count != 1 || moment->amount)
        length += snprintf(text + length, LONGEST_MOMENT / 2, ":%" PRId64, moment->count);
    if (moment->amount)
        length += snprintf(text + length, LONGEST_MOMENT / 2, ":%" PRId64, moment->amount);
    return (size_t)length;
}

/* Writes a row of those from `first` on, and returns the next. */
static size_t write_row(const struct moments *moments, size_t first, size_t end,
                        struct extension_lines *lines) {
    const struct moment *all = moments->all.items;
    char list[EXTENSION_MAX_TEXT + LONGEST_MOMENT];
    size_t length = spell(list, &all[first], 0), next = first + 1;
    for (; next < end && all[next].step == all[first].step &&
           all[next].activity > all[next - 1].activity &&
           length < EXTENSION_MAX_TEXT - LONGEST_MOMENT;
         next++)
        length += spell(list + length, &all[next], all[next - 1].activity);
    extension_row(lines, "at", "ls", all[first].step * moments_step_ms(moments), list + 1);
    return next;
}

bool moments_write(struct moments *moments, struct extension_lines *lines) {
    size_t end = moments->all.count =
        merge(moments->all.items, moments->written, moments->all.count, moments->written);
    for (size_t enough = moments->written + MOMENTS_A_WRITE;
         moments->written < min_u64(end, enough);)
        moments->written = write_row(moments, moments->written, end, lines);
    return moments->written == end;
}
