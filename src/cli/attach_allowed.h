/* Whether a JVM has -XX:+DisableAttachMechanism. Such a one prints its threads when asked to
 * listen, so this must be known beforehand. */
#pragma once

#include "cli/attach.h"

bool attach_is_allowed(const struct target *target);
