/* What HotSpot offers beyond JVMTI: exported symbols, and the tables of its own structures that it
 * keeps for debuggers. On another JVM nothing is found. */
#pragma once

#include "agent/jvm/agent.h"

void *hotspot_symbol(const char *name);
/* Of a field in a C++ type, and of the type. -1 if there is no such thing. */
int64_t hotspot_offset(const char *type, const char *field);
int64_t hotspot_size(const char *type);
/* The address of a static field, or NULL. */
const void *hotspot_static(const char *type, const char *field);
/* The address of a -XX: flag's value, or NULL. */
void *hotspot_flag(const char *name);
bool hotspot_flag_is_default(const char *name);
bool hotspot_flag_is_on(const char *name);
/* The OS's id for a platform thread, or 0. */
int hotspot_thread_id(JNIEnv *env, jthread thread);
