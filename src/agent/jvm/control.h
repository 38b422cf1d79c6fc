/* The agent's thread, and the commands that other threads give it. Each waits until it is done, has
 * told the user what went wrong, and returns whether it succeeded. */
#pragma once

#include "agent/jvm/agent.h"

/* `text` is what `options` were parsed from. */
bool control_command(JNIEnv *env, const struct agent_options *options, const char *text,
                     bool is_attach);
void control_exit(void);
void control_out_of_memory(JNIEnv *env, jthread thread);
/* Does not wait: the JVM's signal thread must stay free. */
void control_report_soon(void);
