/* The decoder of open hash tables, whose keys lie in an array and have no entry objects. */
#pragma once

#include "objects/walk.h"

void decode_slots(struct walk *walk);
