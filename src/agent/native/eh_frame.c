#include "agent/native/eh_frame.h"

#include "agent/host/host.h"

/* The one encoding of the index that linkers write: 4 signed bytes from the header's start. */
enum { INDEX_ENCODING = 0x3b, MOST_HEADER_BYTES = 20 };

static uint64_t address_of(const struct eh_frame *table, int32_t offset) {
    return table->index_base + (uint64_t)(int64_t)offset;
}

static bool copy_index(struct eh_frame *table, uint64_t most_bytes) {
    uint8_t bytes[MOST_HEADER_BYTES];
    struct dwarf in = {bytes, table->index_base, .end = sizeof bytes};
    if (!host_read_memory(in.address, bytes, sizeof bytes) || bytes[0] != 1 ||
        bytes[3] != INDEX_ENCODING)
        return false;
    in.at = 4;
    table->records.address = dwarf_pointer(&in, bytes[1]);
    table->count = dwarf_pointer(&in, bytes[2]);
    if (!in.is_bad && table->count && table->count <= most_bytes / sizeof *table->index)
        table->index = copy_of_memory(in.address + in.at, table->count * sizeof *table->index);
    return table->index != NULL;
}

/* Only the section's header has its size, so it is taken to end with the last description. */
static bool copy_records(struct eh_frame *table, uint64_t most_bytes) {
    uint64_t last = 0;
    for (size_t i = 0; i < table->count; i++)
        last = max_u64(last, address_of(table, table->index[i].description));
    uint32_t length;
    if (last < table->records.address || !host_read_memory(last, &length, sizeof length))
        return false;
    table->records.end = last + sizeof length + length - table->records.address;
    if (eh_frame_bytes(table) <= most_bytes)
        table->records.bytes = copy_of_memory(table->records.address, table->records.end);
    return table->records.bytes != NULL;
}

struct eh_frame *eh_frame_copy(const struct image *image, uint64_t most_bytes) {
    const Elf64_Phdr *header = image_segment(image, PT_GNU_EH_FRAME);
    struct eh_frame *table = header ? calloc(1, sizeof *table) : NULL;
    if (!table)
        return NULL;
    table->index_base = image->bias + header->p_vaddr;
    if (copy_index(table, most_bytes) && copy_records(table, most_bytes))
        return table;
    eh_frame_free(table);
    return NULL;
}

uint64_t eh_frame_bytes(const struct eh_frame *table) {
    return table ? table->count * sizeof *table->index + table->records.end : 0;
}

void eh_frame_free(struct eh_frame *table) {
    if (!table)
        return;
    big_free(table->index);
    big_free((void *)table->records.bytes);
    free(table);
}

static struct dwarf record_sigsafe(const struct eh_frame *table, uint64_t offset) {
    struct dwarf in = table->records;
    in.at = offset;
    uint64_t length = dwarf_unsigned(&in, 4);
    return dwarf_part(&in, length);
}

/* Each letter announces one thing in `data`. */
static bool read_extras_sigsafe(struct dwarf letters, struct dwarf data,
                                struct eh_function *function) {
    for (uint64_t letter; (letter = dwarf_unsigned(&letters, 1));) {
        if (letter == 'R')
            function->encoding = dwarf_unsigned(&data, 1);
        else if (letter == 'P')
            dwarf_pointer(&data, dwarf_unsigned(&data, 1));
        else if (letter == 'L')
            dwarf_unsigned(&data, 1);
        else if (letter == 'S')
            function->is_signal_frame = true;
    }
    return !data.is_bad;
}

/* DWARF calls this record a CIE. */
static bool read_shared_sigsafe(struct dwarf in, struct eh_function *function) {
    if (dwarf_unsigned(&in, 4) != 0)
        return false;
    uint64_t version = dwarf_unsigned(&in, 1);
    struct dwarf letters = in;
    while (dwarf_unsigned(&in, 1)) {
    }
    function->code_unit = dwarf_uleb(&in);
    function->data_unit = dwarf_sleb(&in);
    function->return_register = version == 1 ? dwarf_unsigned(&in, 1) : dwarf_uleb(&in);
    function->has_extra_data = dwarf_unsigned(&letters, 1) == 'z';
    if (function->has_extra_data &&
        !read_extras_sigsafe(letters, dwarf_part(&in, dwarf_uleb(&in)), function))
        return false;
    function->shared = in;
    return !in.is_bad;
}

bool eh_frame_find_sigsafe(const struct eh_frame *table, uint64_t address,
                           struct eh_function *function) {
    size_t low = 0;
    for (size_t high = table->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(address_of(table, table->index[middle].function) <= address ? &low : &high) = middle;
    }
    struct dwarf in = record_sigsafe(table, address_of(table, table->index[low].description) -
                                                table->records.address);
    uint64_t shared_at = in.at;
    shared_at -= dwarf_unsigned(&in, 4);
    *function = (struct eh_function){0};
    if (!read_shared_sigsafe(record_sigsafe(table, shared_at), function))
        return false;
    function->start = dwarf_pointer(&in, function->encoding);
    uint64_t size = dwarf_pointer(&in, function->encoding & 0x0f);
    if (function->has_extra_data)
        dwarf_part(&in, dwarf_uleb(&in));
    function->own = in;
    return !in.is_bad && address - function->start < size;
}
