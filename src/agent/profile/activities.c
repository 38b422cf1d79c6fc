#include "agent/profile/activities.h"

#include <stdio.h>

enum { ACTIVITY_BYTES = 26, NATIVE_BYTES = 8, LONGEST_NAME = 500, LONGEST_TOKEN = 16 };

/* An activity with room for its frames. */
union spelled {
    struct activity activity;
    char room[sizeof(struct activity) + EXTENSION_MAX_TEXT];
};

/* Moments can shrink, so they borrow what the others do not use yet, up to as much again as their
 * share. That bounds their memory too. */
static uint64_t room_for_moments(const struct profile *profile) {
    uint64_t own = profile_share_bytes(profile, SHARE_MOMENTS), used = 0;
    for (enum share share = 0; share < SHARE_LIMIT; share++)
        used += profile->used[share];
    uint64_t left =
        profile->settings.limit_bytes - min_u64(used + own, profile->settings.limit_bytes);
    return own + min_u64(own, left / 2);
}

static void add_moment(struct profile *profile, uint32_t activity, uint64_t time_ms, int64_t count,
                       int64_t amount) {
    if (activity != MAP_MISSING)
        moments_add(&profile->moments, time_ms, (struct moment){0, activity, count, amount},
                    room_for_moments(profile), &profile->error);
}

/* There are no more of these than rows of tallies, so they need no limit. */
static uint32_t plain_activity(struct profile *profile, enum activity_kind kind,
                               struct tally_key key) {
    size_t before = profile->activities.keys.count;
    uint32_t number = interner_add(&profile->activities, &(struct activity){kind, key},
                                   sizeof(struct activity), &profile->error);
    if (profile->activities.keys.count > before)
        profile->used[SHARE_STACKS] +=
            ACTIVITY_BYTES + (kind >= ACTIVITY_ALLOCATION && kind <= ACTIVITY_WAIT
                                  ? strlen(profile_class_name(profile, key.detail))
                                  : 0);
    return number;
}

/* By the row's own key, which at the limit is not the one that was asked for. */
static uint32_t activity_of_row(struct profile *profile, enum activity_kind kind,
                                enum tally_kind tally, uint32_t row) {
    const struct tally_key *key = interner_key(&profile->tallies[tally].keys, row);
    return plain_activity(profile, kind, *key);
}

/* Finds a key, or adds it while less than `most_percent` of the share for details is used. */
static uint32_t intern_detail(struct profile *profile, struct interner *table, const void *key,
                              size_t length, size_t file_bytes, uint64_t most_percent) {
    if (profile_percent_used(profile, SHARE_DETAILS) >= most_percent)
        return interner_find(table, key, length);
    size_t before = table->keys.count;
    uint32_t number = interner_add(table, key, length, &profile->error);
    profile->used[SHARE_DETAILS] += table->keys.count > before ? file_bytes : 0;
    return number;
}

uint32_t profile_native_frame(struct profile *profile, const char *library, const char *symbol) {
    char key[2 * LONGEST_NAME + 2];
    size_t length = (size_t)snprintf(key, sizeof key, "%.*s%c%.*s", LONGEST_NAME, library, '\0',
                                     LONGEST_NAME, symbol);
    return intern_detail(profile, &profile->natives, key, length, NATIVE_BYTES + length, 100);
}

/* Spells as many of the frames as it can, and returns how many. */
static size_t spell_frames(char *text, const struct sampled_frame *frames, size_t depth) {
    size_t at = 0;
    *text = '\0';
    for (size_t length = 0; at < depth && length < EXTENSION_MAX_TEXT - LONGEST_TOKEN;) {
        const struct sampled_frame *first = &frames[at];
        if (!first->is_java && first->frame == MAP_MISSING)
            break;
        size_t run = 1;
        while (first->is_java && at + run < depth && first[run].is_java &&
               first[run].kind == first->kind)
            run++;
        text[length++] = (char)(first->is_java ? FRAME_LETTERS[first->kind] : EXTRA_FRAME_LETTER);
        text[length] = '\0';
        if (!first->is_java || run > 1)
            length += (size_t)snprintf(text + length, LONGEST_TOKEN - 1, "%zu",
                                       first->is_java ? run : first->frame);
        at += run;
    }
    return at;
}

/* Frames of no known kind at the outer end say nothing. */
static size_t telling_depth(const struct sampled_frame *frames, size_t depth) {
    while (depth && frames[depth - 1].is_java && frames[depth - 1].kind == FRAME_UNKNOWN)
        depth--;
    return depth;
}

/* As room runs out, only the innermost frame is told of, and then none. */
static uint32_t detailed_activity(struct profile *profile, uint32_t trace,
                                  const struct sampled_frame *frames, size_t depth,
                                  uint64_t samples) {
    union spelled spelled = {{ACTIVITY_SAMPLE, {trace}}};
    char *text = spelled.room + sizeof(struct activity);
    uint32_t number = MAP_MISSING;
    size_t told = 0;
    for (int is_short = 0; is_short <= 1 && number == MAP_MISSING && depth; is_short++) {
        told = spell_frames(text, frames, is_short ? 1 : depth);
        number = intern_detail(profile, &profile->activities, &spelled,
                               sizeof(struct activity) + strlen(text),
                               ACTIVITY_BYTES + strlen(text), is_short ? 100 : 75);
    }
    if (depth && (number == MAP_MISSING || told < depth))
        profile->undetailed_samples += samples;
    return number == MAP_MISSING ? plain_activity(profile, ACTIVITY_SAMPLE, spelled.activity.key)
                                 : number;
}

/* `frames` go with the trace, and may be none. */
static void count_samples(struct profile *profile, uint32_t trace,
                          const struct sampled_frame *frames, size_t depth, uint64_t time_ms,
                          uint64_t samples) {
    uint32_t row = profile_row(profile, TALLY_SAMPLES, (struct tally_key){trace});
    profile_counts(profile, TALLY_SAMPLES, row)[COUNT_SAMPLES] += samples;
    uint32_t activity =
        detailed_activity(profile, row ? trace : 0, frames, row ? depth : 0, samples);
    add_moment(profile, activity, time_ms, (int64_t)samples, 0);
}

void profile_add_trace(struct profile *profile, uint32_t trace, uint64_t time_ms,
                       uint64_t samples) {
    count_samples(profile, trace, NULL, 0, time_ms, samples);
}

/* How many of the frames lie above the place where the trace was cut, if it was. */
static size_t kept_depth(const struct profile *profile, uint32_t trace,
                         const struct sampled_frame *frames, size_t depth) {
    const struct profile_trace *kept = interner_key(&profile->traces, trace);
    size_t at = 0;
    for (size_t java = 0; at < depth; java += frames[at++].is_java)
        if (frames[at].is_java &&
            (java == profile_depth(profile, trace) || kept->frames[java] != frames[at].frame))
            break;
    return at;
}

uint32_t profile_add_stack(struct profile *profile, uint32_t thread,
                           const struct sampled_frame *frames, size_t depth, uint64_t time_ms,
                           uint64_t samples) {
    AUTO_FREE struct profile_trace *plain =
        allocate((depth + 1) * sizeof(uint32_t), &profile->error);
    uint32_t trace = 0;
    if (plain) {
        size_t count = 0;
        plain->thread = thread;
        for (size_t i = 0; i < depth; i++)
            if (frames[i].is_java)
                plain->frames[count++] = frames[i].frame;
        trace = profile_trace(profile, plain, count);
    }
    count_samples(profile, trace, frames,
                  telling_depth(frames, kept_depth(profile, trace, frames, depth)), time_ms,
                  samples);
    return trace;
}

void profile_add_state(struct profile *profile, struct tally_key key, uint64_t time_ms,
                       uint64_t samples) {
    uint32_t row = profile_row(profile, TALLY_STATES, key);
    profile_counts(profile, TALLY_STATES, row)[COUNT_SAMPLES] += samples;
    add_moment(profile, activity_of_row(profile, ACTIVITY_STATE, TALLY_STATES, row), time_ms,
               (int64_t)samples, 0);
}

/* Moments have whole objects, and add up to the row's rounded total. */
void profile_add_objects(struct profile *profile, uint32_t row, bool are_live, uint64_t time_ms,
                         int64_t bytes, int64_t object_parts) {
    uint64_t *counts = profile_counts(profile, TALLY_SITES, row);
    uint64_t *parts = &counts[are_live ? COUNT_LIVE_OBJECTS : COUNT_OBJECTS];
    uint64_t before = whole_objects(*parts);
    *parts += (uint64_t)object_parts;
    counts[are_live ? COUNT_LIVE_BYTES : COUNT_BYTES] += (uint64_t)bytes;
    int64_t objects = (int64_t)(whole_objects(*parts) - before);
    add_moment(
        profile,
        activity_of_row(profile, are_live ? ACTIVITY_LIVE : ACTIVITY_ALLOCATION, TALLY_SITES, row),
        time_ms, objects, bytes);
}

/* Each step gets its part of the time, and the first gets the count. */
static void add_span(struct profile *profile, uint32_t activity, uint64_t from_us,
                     uint64_t until_us, uint64_t count) {
    do {
        uint64_t step_us = moments_step_ms(&profile->moments) * 1000;
        uint64_t end_us = min_u64(until_us, (from_us / step_us + 1) * step_us);
        add_moment(profile, activity, from_us / 1000, (int64_t)count,
                   (int64_t)(end_us - from_us) * 1000);
        from_us = end_us;
        count = 0;
    } while (from_us < until_us);
}

void profile_add_wait(struct profile *profile, uint32_t row, uint64_t from_us, uint64_t until_us,
                      uint64_t waits) {
    until_us = max_u64(from_us, until_us);
    uint64_t *counts = profile_counts(profile, TALLY_MONITORS, row);
    counts[COUNT_WAITS] += waits;
    counts[COUNT_WAITED_NS] += (until_us - from_us) * 1000;
    add_span(profile, activity_of_row(profile, ACTIVITY_WAIT, TALLY_MONITORS, row), from_us,
             until_us, waits);
}

void profile_add_pause(struct profile *profile, uint64_t from_us, uint64_t until_us,
                       uint64_t pauses) {
    add_span(profile, plain_activity(profile, ACTIVITY_PAUSE, (struct tally_key){0}), from_us,
             max_u64(from_us, until_us), pauses);
}
