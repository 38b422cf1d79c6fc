#include "agent/native/libraries.h"

#include <link.h>

#include "agent/host/host.h"
#include "base/os.h"

/* An unwinding table up to the first size is copied at once, and a larger one when a walk needs it.
 * The second is for all tables and symbols together. */
enum { EAGER_BYTES = 4 << 20, MOST_BYTES = 64 << 20 };

/* In the order of their addresses. It never changes once handlers can see it. */
struct list {
    VEC(struct library *) all;
};

static _Atomic(struct list *) current;
static atomic_uint readers;

static struct {
    /* The list before the last change, until no handler can have it. There is one at most. */
    struct list *earlier;
    bool earlier_is_recent;
    unsigned long long loads, unloads; /* the loader's counts, as of `current` */
    uint64_t bytes;
} libraries;

static struct library *find_sigsafe(const struct list *list, uint64_t address) {
    for (size_t low = 0, high = list ? list->all.count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct library *library = list->all.items[middle];
        if (address < library->start)
            high = middle;
        else if (address >= library->end)
            low = middle + 1;
        else
            return library;
    }
    return NULL;
}

const struct library *libraries_enter_sigsafe(uint64_t address) {
    readers++;
    struct library *library = find_sigsafe(current, address);
    if (library && !library->was_met)
        library->was_met = true;
    return library;
}

void libraries_leave_sigsafe(void) {
    readers--;
}

static void copy_table(struct library *library, uint64_t most_bytes) {
    if (library->eh_frame)
        return;
    library->eh_frame =
        eh_frame_copy(&library->image, min_u64(most_bytes, MOST_BYTES - libraries.bytes));
    libraries.bytes += eh_frame_bytes(library->eh_frame);
}

static void read_library(struct library *library) {
    if (library->was_read)
        return;
    library->was_read = true;
    copy_table(library, MOST_BYTES);
    symbols_read(&library->symbols, &library->image, MOST_BYTES - libraries.bytes);
    libraries.bytes += symbols_bytes(&library->symbols);
}

static void free_library(struct library *library) {
    libraries.bytes -= eh_frame_bytes(library->eh_frame) + symbols_bytes(&library->symbols);
    eh_frame_free(library->eh_frame);
    symbols_free(&library->symbols);
    free(library->image.path);
    free(library);
}

/* With its libraries, except those in `kept`. */
static void free_list(struct list *list, const struct list *kept) {
    if (!list)
        return;
    for (size_t i = 0; i < list->all.count; i++)
        if (find_sigsafe(kept, list->all.items[i]->start) != list->all.items[i])
            free_library(list->all.items[i]);
    VEC_FREE(list->all);
    free(list);
}

static bool find_code(struct library *library) {
    const struct image *image = &library->image;
    library->start = UINT64_MAX;
    for (size_t i = 0; i < image->segment_count; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            library->start = min_u64(library->start, image->bias + segment->p_vaddr);
            library->end = max_u64(library->end, image->bias + segment->p_vaddr + segment->p_memsz);
        }
    }
    return library->start < library->end;
}

static char *program_path(void) {
    char *path = os_program_path();
    return path ? path : strdup("program");
}

static struct library *known_or_new(const struct dl_phdr_info *info) {
    struct library *library = calloc(1, sizeof *library);
    if (!library)
        return NULL;
    library->image.path = info->dlpi_name[0] ? strdup(info->dlpi_name) : program_path();
    library->is_in_doubt = current && info->dlpi_subs != libraries.unloads;
    bool ok = library->image.path &&
              image_read(&library->image, info->dlpi_addr, (uintptr_t)info->dlpi_phdr,
                         info->dlpi_phnum) &&
              find_code(library);
    struct library *known = ok ? find_sigsafe(current, library->start) : NULL;
    bool is_known = known && known->start == library->start &&
                    image_equals(&known->image, &library->image) &&
                    strcmp(known->image.path, library->image.path) == 0;
    if (ok && !is_known)
        return library;
    free_library(library);
    return is_known ? known : NULL;
}

struct listing {
    struct list list;
    unsigned long long loads, unloads;
};

/* The loader unloads nothing during this. */
static int note_library(struct dl_phdr_info *info, size_t size UNUSED, void *self) {
    struct listing *listing = self;
    if (current && info->dlpi_adds == libraries.loads && info->dlpi_subs == libraries.unloads)
        return 1;
    listing->loads = info->dlpi_adds;
    listing->unloads = info->dlpi_subs;
    struct library *library =
        VEC_RESERVE(listing->list.all, 1, &(struct error){0}) ? known_or_new(info) : NULL;
    if (library)
        listing->list.all.items[listing->list.all.count++] = library;
    return 0;
}

static int by_start(const void *a, const void *b) {
    return compare_u64((*(struct library *const *)a)->start, (*(struct library *const *)b)->start);
}

static bool list_again(void) {
    struct listing listing = {0};
    struct list *list = calloc(1, sizeof *list);
    if (list)
        dl_iterate_phdr(note_library, &listing);
    if (!list || !listing.list.all.count) {
        VEC_FREE(listing.list.all);
        free(list);
        return false;
    }
    *list = listing.list;
    qsort((void *)list->all.items, list->all.count, sizeof(struct library *), by_start);
    for (size_t i = 0; i < list->all.count; i++)
        if (find_sigsafe(current, list->all.items[i]->start) != list->all.items[i])
            copy_table(list->all.items[i], EAGER_BYTES);
    libraries.loads = listing.loads;
    libraries.unloads = listing.unloads;
    libraries.earlier = atomic_exchange(&current, list);
    return true;
}

bool libraries_refresh(void) {
    bool had_changed = libraries.earlier_is_recent;
    struct list *list = current;
    for (size_t i = 0; had_changed && i < list->all.count; i++)
        list->all.items[i]->is_in_doubt = false;
    if (libraries.earlier && !readers) {
        free_list(libraries.earlier, list);
        libraries.earlier = NULL;
    }
    libraries.earlier_is_recent = !libraries.earlier && list_again();
    list = current;
    for (size_t i = 0; list && i < list->all.count; i++)
        if (list->all.items[i]->was_met)
            read_library(list->all.items[i]);
    return had_changed || libraries.earlier_is_recent;
}

const struct library *libraries_find(uint64_t address) {
    struct library *library = find_sigsafe(current, address);
    if (library && library->is_in_doubt)
        return NULL;
    if (library)
        read_library(library);
    else if (libraries.earlier_is_recent)
        library = find_sigsafe(libraries.earlier, address); /* too late to read its symbols */
    return library;
}

void libraries_stop(void) {
    struct list *list = atomic_exchange(&current, NULL);
    free_list(libraries.earlier, list);
    free_list(list, NULL);
    memset(&libraries, 0, sizeof libraries);
}
