#include "agent/walk/blobs_sigsafe.h"

#include "agent/walk/memo_sigsafe.h"

enum { FREE_SEGMENT = 0xFF, MAX_HOPS = 4096, NAME_BYTES = 32 };

static enum blob_type type_by_name(const char *name) {
    static const struct {
        const char *prefix;
        enum blob_type type;
    } names[] = {{"nmethod", BLOB_METHOD},
                 {"native nmethod", BLOB_NATIVE_METHOD},
                 {"I2C/C2I adapters", BLOB_ADAPTERS},
                 {"upcall_stub", BLOB_UPCALL},
                 {"StubRoutines (continuation", BLOB_THAW}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strncmp(name, names[i].prefix, strlen(names[i].prefix)) == 0)
            return names[i].type;
    return BLOB_STUB;
}

static enum blob_type type_of(struct memory *memory, uint64_t blob) {
    struct memo_key key = {MEMO_BLOB_NAME, read_word(memory, blob, layout.blob.name)};
    struct memo_value type;
    if (!memo_get_sigsafe(key, &type)) {
        char name[NAME_BYTES];
        memory_read_sigsafe(memory, key.address, name, sizeof name);
        type = (struct memo_value){type_by_name(name)};
        if (name[0])
            memo_put_sigsafe(key, type);
    }
    return (enum blob_type)type.first;
}

/* A heap has a byte for each of its segments, which says how far to go back towards the first
 * segment of its block. That map only grows, like the heap. */
static uint64_t find_block(const struct memory *memory, int heap_number, uint64_t pc) {
    uint64_t heap = layout.heaps.addresses[heap_number], start = memory->code[heap_number].low;
    uint64_t space = heap + (uint64_t)layout.heaps.segment_map;
    struct range map = {trusted_word(space, layout.heaps.low),
                        trusted_word(space, layout.heaps.high)};
    unsigned shift = trusted_word(heap, layout.heaps.segment_shift) & 63;
    uint64_t at = map.low + ((pc - start) >> shift);
    for (int hops = 0; hops < MAX_HOPS && range_has(map, at, 1); hops++) {
        uint8_t back = *(const volatile uint8_t *)at; // NOLINT(performance-no-int-to-ptr)
        if (back == FREE_SEGMENT)
            break;
        if (!back)
            return start + ((at - map.low) << shift);
        at -= back;
    }
    return 0;
}

bool blob_find_sigsafe(struct memory *memory, uint64_t pc, struct blob *blob) {
    struct range interpreter = {layout.interpreter, layout.interpreter_end};
    if (range_has(interpreter, pc, 1)) {
        *blob = (struct blob){BLOB_INTERPRETER, .code = interpreter};
        return true;
    }
    int heap = memory_heap_of_sigsafe(memory, pc);
    uint64_t block = heap == ABSENT ? 0 : find_block(memory, heap, pc);
    if (!block || !read_byte(memory, block, layout.heaps.block_is_used))
        return false;
    uint64_t address = block + (uint64_t)layout.heaps.block_size;
    int32_t words = read_int(memory, address, layout.blob.frame_words);
    *blob = (struct blob){
        .type = type_of(memory, address),
        .address = address,
        .code = {blob_place(memory, address, layout.blob.code, address),
                 address + (uint64_t)read_int(memory, address, layout.blob.size)},
        .frame_bytes = words > 0 ? (uint64_t)words * 8 : 0,
    };
    return range_has(blob->code, pc, 1);
}
