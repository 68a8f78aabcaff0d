/* Foresees the memory of a capture's index, without taking it. */
#pragma once

#include "base/progress.h"
#include "os/file.h"

/* Reads the file's packets and adds up what is in them, but stops once that is past `most_bytes`.
 * The figure errs on the low side. FALSE if it is cancelled. */
gboolean prof_census_take(const struct prof_file *file, guint64 most_bytes, guint64 *need_bytes,
                          const ProfProgress *progress, GError **error);
