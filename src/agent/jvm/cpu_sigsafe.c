/* No allocation, lock, stdio or JVMTI in this file. */
#include "agent/jvm/cpu_sigsafe.h"

#include <errno.h>

#include "agent/host/host.h"
#include "base/os.h"

struct handover handover;

/* From the first, so that the pages of most slots are never touched. */
static struct sample_slot *claim_slot_sigsafe(void) {
    for (struct sample_slot *slot = handover.slots; slot < handover.slots + handover.slot_count;
         slot++) {
        enum slot_state expected = SLOT_FREE;
        if (slot->state == SLOT_FREE &&
            atomic_compare_exchange_strong(&slot->state, &expected, SLOT_FILLING))
            return slot;
    }
    return NULL;
}

/* GetEnv reads a thread-local variable, whose first use in a thread allocates. It is safe here only
 * because the thread is known to be the JVM's. */
static JNIEnv *env_sigsafe(struct live_thread *thread) {
    JNIEnv *env = thread->env;
    if (thread->os_id != host_thread_id()) /* the signal is late, and the structure was reused */
        return NULL;
    if (!env && (*agent.vm)->GetEnv(agent.vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK)
        return NULL;
    return env;
}

static void sample_sigsafe(struct live_thread *thread, unsigned expiries, void *context) {
    JNIEnv *env = env_sigsafe(thread);
    if (!env || atomic_fetch_add(&thread->unwalked, expiries) + expiries < handover.stride)
        return;
    unsigned weight = atomic_exchange(&thread->unwalked, 0);
    struct sample_slot *slot = claim_slot_sigsafe();
    if (!slot) {
        handover.dropped += weight;
        return;
    }
    uint64_t start = os_now_ns();
    slot->thread = thread->recorded;
    slot->weight = weight;
    slot->address = host_interrupted_address(context);
    slot->trace.env = env;
    handover.walk(&slot->trace, handover.depth, context);
    slot->state = SLOT_READY;
    handover.walking_ns += os_now_ns() - start;
    handover.walks++;
}

void on_cpu_timer_sigsafe(int signal UNUSED, siginfo_t *info, void *context) {
    int saved_errno = errno;
    handover.handlers++;
    /* A timer is looked at only on the kernel's tick, so one signal may stand for several. */
    if (handover.is_open && info->si_code == SI_TIMER)
        sample_sigsafe(info->si_value.sival_ptr, 1 + (unsigned)info->si_overrun, context);
    handover.handlers--;
    errno = saved_errno;
}
