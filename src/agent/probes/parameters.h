/* Up to JDK 17, the class file that the JVM rebuilds for an agent lacks the names of parameters.
 * Changing such a class would take them from reflection for good, so they are put back.
 * Only the agent's thread may call these. */
#pragma once

#include "agent/jvm/agent.h"
#include "agent/rewrite/buffer.h"

/* Before a class is changed. It loads the classes that its methods take and return, since these
 * JVMs would mistake one that loads during the change for the class itself. */
void parameters_prepare(JNIEnv *env, jclass cls, const char *name);
/* The class file with the names that `cls` has now, from malloc. Empty if it needs none. */
struct buffer parameters_restore(JNIEnv *env, jclass cls, const uint8_t *bytes, size_t size);
void parameters_forget(void);
