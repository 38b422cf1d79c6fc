/* The classes that Eclipse MAT invents, for --like-mat. Private to src/heap. */
#pragma once

#include "heap/heap.h"

/* Gives a class object to every class that is in use but was not dumped. */
bool mat_invent_classes(struct heap *heap, struct error *err);
