/* Native frames on macOS, in place of the files that read ELF. All code there keeps a frame
 * pointer, and the loader has the names. */
#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <stdatomic.h>
#include <string.h>

#include "agent/host/host.h"
#include "agent/native/demangle.h"
#include "agent/native/names.h"
#include "agent/native/unwind.h"

enum { MOST_IMAGES = 4096, NAME_SIZE = 256, MOST_REMEMBERED = 1 << 16, ADDRESS_BITS = 47 };

/* It only grows, so handlers need no lock. An image that is unloaded stays, and costs a wrong guess
 * at most. */
static struct { uint64_t start, size; } code[MOST_IMAGES];
static atomic_size_t code_count;
static struct map frames; /* by address */

/* The loader calls this for one image at a time. Its header begins the segment that has its code.
 */
static void add_image(const struct mach_header *given, intptr_t slide UNUSED) {
    const struct mach_header_64 *header = (const struct mach_header_64 *)given;
    const char *at = (const char *)(header + 1);
    for (uint32_t i = 0; i < header->ncmds && code_count < MOST_IMAGES; i++) {
        const struct segment_command_64 *segment = (const struct segment_command_64 *)at;
        if (segment->cmd == LC_SEGMENT_64 && strcmp(segment->segname, SEG_TEXT) == 0) {
            code[code_count].start = (uintptr_t)header;
            code[code_count].size = segment->vmsize;
            code_count++;
        }
        at += segment->cmdsize;
    }
}

void native_refresh(void) {
    static size_t named_with;
    if (!code_count)
        _dyld_register_func_for_add_image(add_image);
    if (named_with != code_count || frames.count > MOST_REMEMBERED)
        map_free(&frames);
    named_with = code_count;
}

void native_stop(void) {
    map_free(&frames);
}

uint32_t native_frame(struct profile *profile, uint64_t address) {
    uint32_t frame = map_get(&frames, address);
    if (frame != MAP_MISSING)
        return frame;
    Dl_info found = {0};
    dladdr((const void *)address, &found);
    const char *slash = found.dli_fname ? strrchr(found.dli_fname, '/') : NULL,
               *library = slash ? slash + 1 : "";
    char name[NAME_SIZE];
    demangle(found.dli_sname ? found.dli_sname
             : slash         ? library
                             : "<unknown code>",
             name, sizeof name);
    frame = profile_native_frame(profile, library, name);
    if (frame != MAP_MISSING) /* as it is once the profile is full */
        map_put(&frames, address, frame, &profile->error);
    return frame;
}

bool native_is_code_sigsafe(uint64_t address) {
    for (size_t i = 0, count = code_count; i < count; i++)
        if (address - code[i].start < code[i].size)
            return true;
    return false;
}

struct native_cursor native_cursor_sigsafe(const void *context, uint64_t stack_high) {
    struct host_registers cpu = host_registers(context);
    return (struct native_cursor){
        cpu.pc, cpu.sp, cpu.fp, cpu.link, cpu.sp, stack_high ? stack_high : host_stack_end(cpu.sp)};
}

/* A function that calls none may have no frame. That shows if generated code has called it. */
enum native_step native_step_sigsafe(struct native_cursor *cursor) {
    const uint64_t mask = ((uint64_t)1 << ADDRESS_BITS) - 1; /* the rest may be a signature */
    struct native_cursor next = {
        .stack_low = cursor->stack_low, .stack_high = cursor->stack_high, .is_return = true};
    bool has_frame = cursor->fp % 8 == 0 && cursor->fp >= max_u64(cursor->sp, cursor->stack_low) &&
                     cursor->fp < cursor->stack_high && cursor->stack_high - cursor->fp >= 16;
    const uint64_t *saved = (const uint64_t *)cursor->fp, link = cursor->link & mask;
    if (has_frame) {
        next.fp = saved[0];
        next.pc = saved[1] & mask;
        next.sp = cursor->fp + 16;
    }
    if (link && link != next.pc && !native_is_code_sigsafe(link)) {
        next.fp = cursor->fp;
        next.pc = link;
        next.sp = cursor->sp;
    }
    if (!next.pc)
        return has_frame || !cursor->fp ? NATIVE_OUTERMOST : NATIVE_LOST;
    *cursor = next;
    return NATIVE_STEPPED;
}
