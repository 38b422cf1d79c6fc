/* One recording, from its start to its stop. All of this runs on the agent's thread. */
#pragma once

#include "agent/jvm/dumper.h"

/* Takes `agent.options`. Stop it whatever the result. */
bool recording_start(JNIEnv *env, const char *option_text, struct error *err);
/* Does what is due, and returns when to call again; 0 if its output is lost. */
uint64_t recording_tick(JNIEnv *env);
/* Whether its duration has passed. */
bool recording_is_over(void);
/* Writes the results so far, and tells the user. */
bool recording_report(JNIEnv *env, bool with_dump, enum dump_cause cause);
/* Leaves no event, timer, reference or descriptor behind. */
void recording_stop(JNIEnv *env);
