/* Has the JVM dump its heap, and adds the dump to the output. For the agent's thread, without the
 * lock. */
#pragma once

#include "agent/jvm/agent.h"
#include "agent/profile/output.h"

/* Loads all that a dump needs, which later there may be no memory for. Repeated calls do nothing.
 */
bool dumper_start(JNIEnv *env, struct error *err);
void dumper_stop(JNIEnv *env);

enum dump_cause { DUMP_ON_REQUEST, DUMP_AT_EXIT, DUMP_OUT_OF_MEMORY };

/* Collects garbage, unless that could hang now. True if it did. */
bool collect_garbage(void);
/* For the thread that exits, once `jvm_is_ending` is set: the agent's thread will never return. */
bool collection_is_stuck(void);
/* Writes a report with a dump. */
bool dumper_report(JNIEnv *env, struct output *output, enum dump_cause cause, struct error *err);
