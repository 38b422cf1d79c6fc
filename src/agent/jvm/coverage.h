/* Compares the CPU time that samples stand for with what the process used. It is for the agent's
 * thread alone. */
#pragma once

#include "base/common.h"

void coverage_start(void);
void coverage_add(uint64_t samples);
/* Sets the properties. Without the lock. */
void coverage_refresh(void);
