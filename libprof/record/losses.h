/* Counts of what could not be recorded, until the collector writes them to the journal. */
#pragma once

#include "format/notes.h"

/* Any thread, and signal handlers. */
void prof_loss_count(enum prof_loss_cause cause, uint64_t count);

/* What has been counted since the last take. */
uint64_t prof_loss_take(enum prof_loss_cause cause);
