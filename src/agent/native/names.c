#include "agent/native/names.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/native/demangle.h"
#include "agent/native/libraries.h"

enum { NAME_SIZE = 256, MOST_REMEMBERED = 1 << 16 };

static struct map frames; /* by address */

void native_refresh(void) {
    if (libraries_refresh() || frames.count > MOST_REMEMBERED)
        map_free(&frames);
}

void native_stop(void) {
    libraries_stop();
    map_free(&frames);
}

static const char *file_name(const struct library *library) {
    const char *slash = strrchr(library->image.path, '/');
    return slash ? slash + 1 : library->image.path;
}

static void name_function(const struct library *library, uint64_t address, char name[NAME_SIZE]) {
    const struct eh_frame *table = library->eh_frame;
    struct eh_function function;
    bool has_start = table && eh_frame_find_sigsafe(table, address, &function);
    uint64_t offset = address - library->image.bias;
    uint64_t start = has_start ? function.start - library->image.bias : 0;
    const struct symbol *symbol = symbols_before(&library->symbols, offset);
    /* One without a size, as in assembly code, reaches to the next function that we know of. */
    if (symbol && (symbol->size ? offset - symbol->start < symbol->size : symbol->start >= start))
        demangle((const char *)library->symbols.names.items + symbol->name, name, NAME_SIZE);
    else if (has_start)
        snprintf(name, NAME_SIZE, "%s+0x%" PRIx64, file_name(library), start);
    else
        snprintf(name, NAME_SIZE, "%s", file_name(library));
}

uint32_t native_frame(struct profile *profile, uint64_t address) {
    uint32_t frame = map_get(&frames, address);
    if (frame != MAP_MISSING)
        return frame;
    const struct library *library = libraries_find(address);
    char name[NAME_SIZE] = "<unknown code>";
    if (library)
        name_function(library, address, name);
    frame = profile_native_frame(profile, library ? file_name(library) : "", name);
    if (frame != MAP_MISSING) /* as it is once the profile is full */
        map_put(&frames, address, frame, &profile->error);
    return frame;
}
