/* Constants that are added after those of a class file, whose indexes therefore stay. */
#pragma once

#include "agent/rewrite/buffer.h"
#include "agent/rewrite/class_file.h"
#include "base/map.h"

enum probe {
    PROBE_ENTER,
    PROBE_EXIT,
    PROBE_UNWIND,
    PROBE_DELEGATE,
    PROBE_DELEGATED,
    PROBE_ALLOCATED,
    PROBE_ALLOCATED_ARRAYS,
    PROBE_CLONED,
    PROBE_CONSTRUCTED,
    PROBE_PARKING,
    PROBE_PARKED,
    PROBE_COUNT,
};

extern const struct probe_signature {
    const char *name, *descriptor;
} PROBE_SIGNATURES[PROBE_COUNT];

struct constants {
    const struct class_file *file;
    struct buffer added;
    uint32_t count;     /* with those of the file */
    uint32_t refused;   /* additions that did not fit, and gave index 0 */
    struct map classes; /* from a hash of the name to an index in `names` */
    struct buffer names;
    bool has_file_classes;
    uint16_t probe_class, probes[PROBE_COUNT], stack_map_name;
};

uint16_t add_text(struct constants *constants, struct class_text text);
uint16_t add_integer(struct constants *constants, uint32_t value);
/* These add their constant only once. `name` has to last as long as `constants`. */
uint16_t add_class(struct constants *constants, struct class_text name);
uint16_t add_probe_class(struct constants *constants);
uint16_t add_probe(struct constants *constants, enum probe probe);
uint16_t add_stack_map_name(struct constants *constants);

void constants_free(struct constants *constants);
