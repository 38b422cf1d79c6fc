/* After ZGC has moved a virtual thread's chunks, the references to them stay out of date until Java
 * reads them. A thread that runs for long in one method never does, so the agent does it. */
#pragma once

#include <jni.h>

/* For all virtual threads that are running. Without the lock. */
void chunk_touch_all(JNIEnv *env);
