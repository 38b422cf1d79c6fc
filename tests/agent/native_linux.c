#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "agent/host/host.h"
#include "agent/native/libraries.h"
#include "agent/native/names.h"
#include "agent/native/unwind.h"
#include "test.h"

enum { MAX_DEPTH = 64, PAGE = 1 << 16 };

#ifdef __GLIBC__ /* musl has no backtrace */
#include <execinfo.h>

static volatile int walks, wrong_walks, whole_walks;

#ifdef __aarch64__
enum { LIBGCC_MAY_FAIL = true };
#else
enum { LIBGCC_MAY_FAIL = false };
#endif

static sigjmp_buf before_libgcc;
static volatile bool is_in_libgcc;

/* It trusts the tables, and some on ARM are wrong for a few instructions. */
static void leave_libgcc(int number) {
    if (LIBGCC_MAY_FAIL && is_in_libgcc)
        siglongjmp(before_libgcc, 1);
    signal(number, SIG_DFL);
}

/* libgcc's unwinder has the right answer, with the handler's frames on top. */
static void compare_walks(int signal UNUSED, siginfo_t *info UNUSED, void *context) {
    void *expected[MAX_DEPTH];
    is_in_libgcc = sigsetjmp(before_libgcc, true) == 0;
    if (!is_in_libgcc)
        return;
    int depth = backtrace(expected, MAX_DEPTH), at = 0;
    is_in_libgcc = false;
    struct native_cursor cursor = native_cursor_sigsafe(context, 0);
    while (at < depth && (uintptr_t)expected[at] != cursor.pc)
        at++;
    enum native_step step;
    bool gave_up = LIBGCC_MAY_FAIL && at == depth - 1; /* as it does in ARM's PLT */
    while ((step = native_step_sigsafe(&cursor)) == NATIVE_STEPPED &&
           (gave_up || (++at < depth && (uintptr_t)expected[at] == cursor.pc))) {
    }
    whole_walks += step == NATIVE_OUTERMOST && at == depth - 1;
    wrong_walks += step == NATIVE_STEPPED;
    walks++;
}

static int by_text(const void *a, const void *b) {
    char left[32], right[32];
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time); /* in the vdso */
    snprintf(left, sizeof left, "%d", *(const int *)a);
    snprintf(right, sizeof right, "%d", *(const int *)b);
    return strcmp(left, right);
}

static void *work_under_signals(void *unused) {
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    static int numbers[1000];
    static Bytef packed[8000];
    for (uint64_t seed = 1; walks < 2000;) {
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            numbers[i] = (int)random_below(&seed, 1000);
        qsort(numbers, COUNT_OF(numbers), sizeof *numbers, by_text);
        compress(packed, &(uLongf){sizeof packed}, (Bytef *)numbers, sizeof numbers);
    }
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    return unused;
}

/* In the first thread and in another, whose stacks end differently. */
TEST_EACH(walks_as_libgcc_does_from_any_instruction, 2) {
    backtrace(&(void *){NULL}, 1); /* loads libgcc */
    native_refresh();
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = compare_walks, .sa_flags = SA_SIGINFO},
              NULL);
    signal(SIGSEGV, leave_libgcc);
    timer_t timer;
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 200000}, {0, 200000}}, NULL);
    pthread_t thread;
    if (_i == 0)
        work_under_signals(NULL);
    else if (pthread_create(&thread, NULL, work_under_signals, NULL) == 0)
        pthread_join(thread, NULL);
    timer_delete(timer);
    ck_assert_int_eq(wrong_walks, 0);
    ck_assert_int_ge(whole_walks, walks * 99 / 100);
    native_stop();
}
END_TEST

#ifdef __x86_64__
/* Calls its argument on an aligned stack, with the old sp in that register. */
#define ALIGNING_CALLER(name, base)                                                                \
    void name(void (*callee)(void));                                                               \
    __asm__(".pushsection .text; " #name ": .cfi_startproc;"                                       \
            "push " base "; .cfi_adjust_cfa_offset 8; .cfi_rel_offset " base ", 0;"                \
            "mov %rsp, " base "; .cfi_def_cfa_register " base "; and $-64, %rsp; call *%rdi;"      \
            "mov " base ", %rsp; pop " base                                                        \
            "; .cfi_def_cfa %rsp, 8; ret; .cfi_endproc; .popsection")

ALIGNING_CALLER(call_by_rbx, "%rbx");
ALIGNING_CALLER(call_by_r12, "%r12");

static void raise_usr1(void) {
    raise(SIGUSR1);
}

/* The first is as in the dynamic linker. This frame has a frame pointer, which would mislead. */
TEST(follows_the_base_register_and_is_lost_but_not_wrong_at_another) {
    void *volatile frame = __builtin_frame_address(0);
    backtrace((void **)&frame, 1);
    native_refresh();
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = compare_walks, .sa_flags = SA_SIGINFO},
              NULL);
    call_by_rbx(raise_usr1);
    call_by_r12(raise_usr1);
    ck_assert_int_eq(walks, 2);
    ck_assert_int_eq(whole_walks, 1);
    ck_assert_int_eq(wrong_walks, 0);
    native_stop();
}
END_TEST
#endif
#endif

static const struct library *library_at(uint64_t address) {
    const struct library *library = libraries_enter_sigsafe(address);
    libraries_leave_sigsafe();
    ck_assert_ptr_nonnull(library);
    return library;
}

/* Between pages that cannot be read. */
static uint64_t *guarded_page(void) {
    char *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
    return (uint64_t *)(pages + PAGE);
}

TEST(code_without_tables_may_have_changed_the_base_register) {
    uint64_t *stack = guarded_page(), low = (uintptr_t)stack;
    stack[1] = 0x2000;
    struct native_cursor cursor = {0x1000, low, low, 0, low, low + PAGE, .base = low + 64};
    ck_assert_int_eq(native_step_sigsafe(&cursor), NATIVE_STEPPED);
    ck_assert_uint_eq(cursor.pc, 0x2000);
    ck_assert_uint_eq(cursor.base, 0);
}
END_TEST

/* Its words point into itself or into the library, as a real stack's do. */
TEST_EACH(neither_faults_nor_loops_on_a_random_stack_or_a_damaged_table, 4) {
    native_refresh();
    const struct library *library = library_at((uintptr_t)dlsym(RTLD_NEXT, "getpid"));
    const struct eh_frame *table = library->eh_frame;
    uint64_t seed = (uint64_t)_i, *stack = guarded_page(), low = (uintptr_t)stack, steps = 0;
    uint32_t code_bytes = (uint32_t)(library->end - library->start);
    for (uint64_t i = 0; i < table->records.end / 40 * (uint64_t)_i; i++)
        ((uint8_t *)table->records.bytes)[random_below(&seed, (uint32_t)table->records.end)] =
            (uint8_t)random_next(&seed);
    for (int i = 0; i < 100 * _i; i++)
        table->index[random_below(&seed, (uint32_t)table->count)].description =
            (int32_t)random_next(&seed);
    for (size_t i = 0; i < PAGE / 8; i++)
        stack[i] = random_below(&seed, 2) ? library->start + random_below(&seed, code_bytes)
                                          : low - 64 + 8 * random_below(&seed, PAGE / 8 + 16);
    for (int round = 0; round < 20000; round++) {
        struct native_cursor cursor = {.pc = library->start + random_below(&seed, code_bytes),
                                       .sp = low + 8 * random_below(&seed, PAGE / 8),
                                       .fp = stack[random_below(&seed, PAGE / 8)],
                                       .stack_low = low,
                                       .stack_high = low + PAGE};
        for (uint64_t sp = cursor.sp; native_step_sigsafe(&cursor) == NATIVE_STEPPED; steps++) {
            REQUIRE(cursor.sp > sp && cursor.sp <= low + PAGE, "a step left the stack");
            sp = cursor.sp;
        }
    }
    ck_assert_uint_gt(steps, 5000);
    native_stop();
}
END_TEST

TEST(a_foreign_stack_is_read_only_as_far_as_is_sure) {
    uint64_t low = (uintptr_t)guarded_page();
    ck_assert_uint_le(host_stack_end(low + PAGE - 8), low + PAGE);
    ck_assert_uint_eq(host_stack_end(low - 8), low - 8);
    ck_assert(!host_read_memory(low + PAGE - 4, &(uint64_t){0}, 8));
}
END_TEST

static const char *name_at(const void *address) {
    struct profile profile = {.settings.limit_bytes = 1 << 20};
    ck_assert(profile_start(&profile));
    const char *library =
        interner_key(&profile.natives, native_frame(&profile, (uintptr_t)address));
    const char *texts = format("|%s|%s|", library, library + strlen(library) + 1);
    profile_free(&profile);
    return texts;
}

TEST(names_functions_from_each_kind_of_table) {
    native_refresh();
    ASSERT_CONTAINS(name_at((char *)by_text + 5), "|by_text|");
    ASSERT_CONTAINS(name_at((char *)dlsym(RTLD_NEXT, "deflate") + 20), "|deflate|");
    ASSERT_CONTAINS(name_at(dlsym(RTLD_NEXT, "getpid")), "|getpid|"); /* also __getpid */
    ASSERT_CONTAINS(name_at(&(int){0}), "|<unknown code>|");
    void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *in_vdso = vdso ? dlsym(vdso, "__vdso_getcpu") : NULL;
    if (in_vdso)
        ASSERT_CONTAINS(name_at(in_vdso), "|getcpu|");
    native_stop();
}
END_TEST

/* objdump has the right answer. */
TEST(names_the_entries_of_a_plt) {
    Dl_info zlib;
    dladdr(dlsym(RTLD_NEXT, "deflate"), &zlib);
    native_refresh();
    FILE *listing = popen(
        format("${OBJDUMP:-objdump} -d '%s' | grep '@plt>:$' | grep -v __cxa", zlib.dli_fname),
        "r");
    size_t count = 0;
    for (char line[200], *name; fgets(line, sizeof line, listing); count++) {
        uint64_t offset = strtoull(line, &name, 16);
        ASSERT_CONTAINS(name_at((char *)zlib.dli_fbase + offset + 1),
                        format("|%.*s|", (int)strcspn(name + 2, ">"), name + 2));
    }
    pclose(listing);
    ck_assert_uint_gt(count, 5);
    native_stop();
}
END_TEST

static void *load_copy_of_zlib(char *path) {
    Dl_info zlib;
    dladdr(dlsym(RTLD_NEXT, "deflate"), &zlib);
    close(mkstemp(path));
    ck_assert_int_eq(system(format("cp '%s' %s", zlib.dli_fname, path)), 0);
    return dlopen(path, RTLD_NOW);
}

TEST_EACH(names_a_library_whose_file_is_gone_or_another, 2) {
    char path[] = "/tmp/libcopy-XXXXXX";
    char *inflate_at = dlsym(load_copy_of_zlib(path), "inflate");
    unlink(path);
    if (_i)
        ck_assert_int_eq(symlink("/proc/self/exe", path), 0);
    native_refresh();
    ASSERT_CONTAINS(name_at(inflate_at + 100), "|inflate|");
    unlink(path);
    native_stop();
}
END_TEST

TEST(a_library_that_is_unloaded_is_walked_safely_and_then_forgotten) {
    char path[] = "/tmp/libcopy-XXXXXX";
    void *copy = load_copy_of_zlib(path);
    char *inflate_at = dlsym(copy, "inflate");
    unlink(path);
    native_refresh();
    uint64_t *stack = guarded_page(), low = (uintptr_t)stack;
    stack[0] = 42;
    struct native_cursor cursor = {(uintptr_t)inflate_at, low, 0, 42, low, low + PAGE};
    ck_assert(native_is_code_sigsafe(cursor.pc));
    native_refresh();
    dlclose(copy);
    ck_assert_int_eq(native_step_sigsafe(&cursor), NATIVE_STEPPED);
    ck_assert_uint_eq(cursor.pc, 42);
    native_refresh();
    ck_assert(!native_is_code_sigsafe((uintptr_t)inflate_at));
    ASSERT_CONTAINS(name_at(inflate_at), "|inflate|");
    native_refresh();
    ASSERT_CONTAINS(name_at(inflate_at), "|<unknown code>|");
    native_stop();
}
END_TEST
