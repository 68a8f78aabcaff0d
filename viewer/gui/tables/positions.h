/* A list model of a given length, whose items are blank objects that are made on demand. */
#pragma once

#include <gio/gio.h>

#define PROF_TYPE_POSITIONS prof_positions_get_type()
G_DECLARE_FINAL_TYPE(ProfPositions, prof_positions, PROF, POSITIONS, GObject)

void prof_positions_set_length(ProfPositions *self, guint length);
