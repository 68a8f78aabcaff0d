/* One row of the table: a copy of a site's figures, which changes in place. */
#pragma once

#include "capture/capture.h"
#include "capture/figures.h"

/* Signal: "changed". */
#define PROF_TYPE_ROW prof_row_get_type()
G_DECLARE_FINAL_TYPE(ProfRow, prof_row, PROF, ROW, GObject)

struct _ProfRow {
    GObject parent;
    guint32 descriptor, color;
    char *name, *location, *full_location; /* printable */
    guint64 figures[PROF_FIGURES];
};

ProfRow *prof_row_new(const ProfDescriptor *descriptor);

/* Returns whether anything changed. */
gboolean prof_row_update(ProfRow *self, const ProfDescriptor *descriptor);
