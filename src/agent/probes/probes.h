/* The class that rewritten code calls. Its methods are native, so they run no Java code that could
 * have probes itself. */
#pragma once

#include "agent/jvm/agent.h"

/* Defines the class, once in a JVM's life. The reference is global. */
jclass probes_define(JNIEnv *env, struct error *err);
void probes_on_prepare(JNIEnv *env, jclass cls);
/* Whether code of that loader could call the probes. It runs the loader. */
bool probes_are_visible(JNIEnv *env, jobject loader);
/* For a class that is loaded already, before any gets probes. It runs the loader. */
void probes_admit(JNIEnv *env, jclass cls, jobject loader);
