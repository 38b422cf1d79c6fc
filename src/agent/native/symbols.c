#include "agent/native/symbols.h"

#include <string.h>
#include <unistd.h>

#include "agent/host/host.h"
#include "base/sort.h"

enum { PLT_ENTRY_BYTES = 16, MOST_NAME_BYTES = 1024, MOST_DYNAMIC_SYMBOLS = 1 << 20 };

/* An ELF symbol table and its strings. */
struct table {
    Elf64_Sym *symbols;
    char *strings;
    uint64_t count, string_bytes;
};

struct reader {
    struct symbols *into;
    const struct image *image;
    uint64_t most_bytes;
    Elf64_Dyn *dynamic;
    size_t dynamic_count;
    struct table exported;
};

static void free_table(struct table *table) {
    big_free(table->symbols);
    big_free(table->strings);
}

static const char *name_in(const struct table *table, uint64_t number) {
    bool is_there = table->symbols && table->strings && number < table->count &&
                    table->symbols[number].st_name < table->string_bytes;
    return is_there ? table->strings + table->symbols[number].st_name : "";
}

/* A version follows an @. */
static void add(struct reader *reader, uint64_t start, uint64_t size, const char *name,
                const char *suffix) {
    struct symbols *into = reader->into;
    size_t length = min_u64(strcspn(name, "@"), MOST_NAME_BYTES), more = strlen(suffix) + 1;
    struct symbol symbol = {(uint32_t)start, (uint32_t)size, (uint32_t)into->names.count};
    static struct error ignored; /* too large to clear for each symbol */
    if (length && (start | size) <= UINT32_MAX &&
        symbols_bytes(into) + length + more + sizeof symbol <= reader->most_bytes &&
        VEC_RESERVE(into->names, length + more, &ignored) &&
        VEC_PUSH(into->all, &ignored, symbol)) {
        bytes_append(&into->names, name, length, &ignored);
        bytes_append(&into->names, suffix, more, &ignored);
    }
}

/* Room is made at once: growing step by step took most of the time, in fresh pages. */
static void add_functions(struct reader *reader, const struct table *table) {
    struct error err = {0};
    if (table->symbols && table->strings && VEC_RESERVE(reader->into->all, table->count, &err))
        (void)VEC_RESERVE(reader->into->names, table->string_bytes, &err);
    for (size_t i = 0; table->symbols && i < table->count; i++) {
        const Elf64_Sym *symbol = &table->symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF)
            add(reader, symbol->st_value, symbol->st_size, name_in(table, i), "");
    }
}

static uint64_t dynamic_value(const struct reader *reader, int64_t tag) {
    for (size_t i = 0; i < reader->dynamic_count && reader->dynamic[i].d_tag != DT_NULL; i++)
        if (reader->dynamic[i].d_tag == tag)
            return reader->dynamic[i].d_un.d_val;
    return 0;
}

/* Some loaders add the bias in place, and some do not. */
static uint64_t dynamic_address(const struct reader *reader, int64_t tag) {
    uint64_t value = dynamic_value(reader, tag);
    return value && value < reader->image->bias ? value + reader->image->bias : value;
}

/* Only the hash table knows. In GNU's, the last symbol ends the chain of the last bucket. */
static uint64_t count_exported(const struct reader *reader) {
    struct {
        uint32_t buckets, symbols /* in GNU's, those that are not hashed */, filter_words, shift;
    } header;
    uint64_t plain = dynamic_address(reader, DT_HASH), gnu = dynamic_address(reader, DT_GNU_HASH);
    if (!host_read_memory(plain ? plain : gnu, &header, sizeof header))
        return 0;
    if (plain)
        return header.symbols;
    uint64_t buckets_at = gnu + sizeof header + 8 * (uint64_t)header.filter_words;
    uint64_t chains_at = buckets_at + 4 * (uint64_t)header.buckets, count = 0;
    AUTO_BIG uint32_t *buckets = copy_of_memory(buckets_at, chains_at - buckets_at);
    for (size_t i = 0; buckets && i < header.buckets; i++)
        count = max_u64(count, buckets[i]);
    if (count < header.symbols)
        return header.symbols;
    for (uint32_t hash = 0; !(hash & 1) && count < MOST_DYNAMIC_SYMBOLS; count++)
        if (!host_read_memory(chains_at + 4 * (count - header.symbols), &hash, sizeof hash))
            break;
    return count;
}

static void read_exported(struct reader *reader) {
    const Elf64_Phdr *segment = image_segment(reader->image, PT_DYNAMIC);
    if (segment)
        reader->dynamic = copy_of_memory(reader->image->bias + segment->p_vaddr, segment->p_filesz);
    if (!reader->dynamic)
        return;
    reader->dynamic_count = segment->p_filesz / sizeof(Elf64_Dyn);
    struct table *table = &reader->exported;
    table->count = count_exported(reader);
    table->string_bytes = dynamic_value(reader, DT_STRSZ);
    table->symbols =
        copy_of_memory(dynamic_address(reader, DT_SYMTAB), table->count * sizeof(Elf64_Sym));
    table->strings = copy_of_memory(dynamic_address(reader, DT_STRTAB), table->string_bytes);
    add_functions(reader, table);
}

/* The section ends with an entry for each relocation, in the order of the slots that they fill. */
static void read_plt(struct reader *reader, const Elf64_Shdr *section) {
    uint64_t count = dynamic_value(reader, DT_PLTRELSZ) / sizeof(Elf64_Rela);
    AUTO_BIG Elf64_Rela *relocations =
        copy_of_memory(dynamic_address(reader, DT_JMPREL), count * sizeof(Elf64_Rela));
    uint64_t header_bytes = section->sh_size - count * PLT_ENTRY_BYTES, first_slot = UINT64_MAX;
#ifdef __aarch64__
    header_bytes =
        2 *
        PLT_ENTRY_BYTES; /* there, the last relocations are for thread-locals, and have no entry */
    count = min_u64(count,
                    (section->sh_size - min_u64(section->sh_size, header_bytes)) / PLT_ENTRY_BYTES);
#endif
    if (!relocations || header_bytes > 2 * PLT_ENTRY_BYTES)
        return;
    for (size_t i = 0; i < count; i++)
        first_slot = min_u64(first_slot, relocations[i].r_offset);
    for (size_t i = 0; i < count; i++) {
        uint64_t entry = (relocations[i].r_offset - first_slot) / 8;
        if (entry < count)
            add(reader, section->sh_addr + header_bytes + entry * PLT_ENTRY_BYTES, PLT_ENTRY_BYTES,
                name_in(&reader->exported, ELF64_R_SYM(relocations[i].r_info)), "@plt");
    }
}

static void read_symtab(struct reader *reader, int fd, const Elf64_Shdr *symbols,
                        const Elf64_Shdr *strings) {
    CLEANUP(free_table)
    struct table table = {copy_of_file(fd, symbols->sh_offset, symbols->sh_size),
                          copy_of_file(fd, strings->sh_offset, strings->sh_size),
                          symbols->sh_size / sizeof(Elf64_Sym), strings->sh_size};
    add_functions(reader, &table);
}

/* Returns whether it has a .symtab. */
static bool read_sections(struct reader *reader, int fd) {
    AUTO_BIG Elf64_Ehdr *header = copy_of_file(fd, 0, sizeof *header);
    if (!header || header->e_shstrndx >= header->e_shnum)
        return false;
    AUTO_BIG Elf64_Shdr *sections =
        copy_of_file(fd, header->e_shoff, header->e_shnum * sizeof *sections);
    if (!sections)
        return false;
    const Elf64_Shdr *titles = &sections[header->e_shstrndx];
    AUTO_BIG char *names = copy_of_file(fd, titles->sh_offset, titles->sh_size);
    bool has_symtab = false;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        const char *name =
            names && section->sh_name < titles->sh_size ? names + section->sh_name : "";
        if (section->sh_type == SHT_SYMTAB && section->sh_link < header->e_shnum && !has_symtab) {
            has_symtab = true;
            read_symtab(reader, fd, section, &sections[section->sh_link]);
        } else if (section->sh_type == SHT_PROGBITS &&
                   (strcmp(name, ".plt") == 0 || strcmp(name, ".plt.sec") == 0)) {
            read_plt(reader, section);
        }
    }
    return has_symtab;
}

/* Takes `fd`. */
static bool read_file(struct reader *reader, int fd) {
    if (fd < 0)
        return false;
    bool has_symtab = read_sections(reader, fd);
    close(fd);
    return has_symtab;
}

static const char *name_of(const struct symbols *symbols, struct symbol symbol) {
    return (const char *)symbols->names.items + symbol.name;
}

/* Of a function's names, `malloc` is better than `__libc_malloc`. */
static void sort_without_aliases(struct symbols *symbols) {
    struct error err = {0};
    u64_vec order = {0};
    struct symbols sorted = {.names = symbols->names};
    bool ok = symbols->all.items && VEC_RESERVE(order, symbols->all.count, &err) &&
              BIG_NEW(sorted.all.items, symbols->all.count, &err);
    sorted.all.capacity = ok ? symbols->all.count : 0;
    for (size_t i = 0; ok && i < symbols->all.count; i++)
        order.items[order.count++] = (uint64_t)symbols->all.items[i].start << 32 | i;
    ok = ok && sort_by_bits(&order, 32, 64, &err);
    for (size_t i = 0; ok && i < order.count; i++) {
        struct symbol symbol = symbols->all.items[(uint32_t)order.items[i]];
        struct symbol *last = sorted.all.count ? &sorted.all.items[sorted.all.count - 1] : NULL;
        if (!last || last->start != symbol.start)
            sorted.all.items[sorted.all.count++] = symbol;
        else if (strspn(name_of(symbols, symbol), "_") < strspn(name_of(symbols, *last), "_"))
            last->name = symbol.name;
    }
    VEC_FREE(order);
    VEC_FREE(symbols->all);
    *symbols = sorted;
}

void symbols_read(struct symbols *symbols, const struct image *image, uint64_t most_bytes) {
    struct reader reader = {symbols, image, most_bytes};
    read_exported(&reader);
    if (!read_file(&reader, image_open(image)))
        read_file(&reader, image_open_debug_file(image));
    sort_without_aliases(symbols);
    free_table(&reader.exported);
    big_free(reader.dynamic);
}

uint64_t symbols_bytes(const struct symbols *symbols) {
    return symbols->all.count * sizeof(struct symbol) + symbols->names.count;
}

void symbols_free(struct symbols *symbols) {
    VEC_FREE(symbols->all);
    VEC_FREE(symbols->names);
}

const struct symbol *symbols_before(const struct symbols *symbols, uint64_t address) {
    size_t low = 0;
    for (size_t high = symbols->all.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (symbols->all.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &symbols->all.items[low - 1] : NULL;
}
