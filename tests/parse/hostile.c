/* No bytes may crash or hang a tool, or defeat the repair. See exercise.h. */
#include "exercise.h"
#include "tools.h"

static void exercise(struct sample_file file, const char *what, size_t number) {
    struct error err = {0};
    REQUIRE(exercise_dump(file.bytes, file.count, true, &err), "%s %zu: %s", what, number,
            err.message);
}

static struct sample_file changed(struct sample_file file, uint64_t seed) {
    static const uint8_t telling[] = {0, 1, 0x7F, 0x80, 0xFF, '\n', ' ', '9'};
    for (uint32_t changes = 1 + random_below(&seed, 3); changes > 0; changes--) {
        uint8_t byte = random_below(&seed, 2) ? telling[random_below(&seed, sizeof telling)]
                                              : (uint8_t)random_next(&seed);
        file = spliced(file, random_below(&seed, file.count), 1, &byte, 1);
    }
    return file;
}

static const char *const cut_samples[] = {"hotspot", "dalvik.txt"};

enum { PARTS = 4 }; /* so that each is far from the time limit under sanitizers */

TEST_EACH(cut_at_every_offset, COUNT_OF(cut_samples) * PARTS) {
    struct sample_file file = sample_named(cut_samples[_i / PARTS]);
    for (size_t count = (size_t)_i % PARTS; count <= file.count; count += PARTS)
        exercise(cut_at(file, count), "cut at", count);
}

TEST(text_cut_in_and_after_every_line) {
    struct sample_file file = sample_named("jvmti.txt");
    for (size_t at = 3; at < file.count; at++) {
        if (file.bytes[at] == '\n') {
            exercise(cut_at(file, at - 3), "cut at", at - 3);
            exercise(cut_at(file, at + 1), "cut at", at + 1);
        }
    }
}

TEST_EACH(seeded_changes, SAMPLES) {
    struct sample_file file = sample_named(sample_names[_i]);
    for (size_t seed = 0; seed < 30; seed++)
        exercise(changed(file, seed), "seed", seed);
}

TEST(seeded_changes_in_a_mapping) {
    struct sample_file sample = sample_named("obfuscated"), whole = sample_named("shop.map");
    AUTO_MEMORY_FILE struct memory_file dump = memory_file_new(sample.bytes, sample.count);
    for (size_t seed = 0; seed < 100; seed++) {
        struct sample_file mapping = changed(whole, seed);
        struct error err = {0};
        REQUIRE(exercise_mapping(dump.path, mapping.bytes, mapping.count, &err), "seed %zu: %s",
                seed, err.message);
    }
}
