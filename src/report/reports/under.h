/* The rows of --histogram and --dominators that the stored tables do not have. */
#pragma once

#include "report/listing.h"

void list_classes_under(struct listing *listing);
/* Without --under, of the whole tree. */
void list_dominators_under(struct listing *listing);
