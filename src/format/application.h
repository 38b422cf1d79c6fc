#pragma once

#include "base/common.h"

/* False for the classes of the JDK, Android, language runtimes and the common libraries of
 * collections, whose fields and methods are seldom the ones to blame; and for arrays and lambdas.
 */
bool is_application_class(const char *name);
