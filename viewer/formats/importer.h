/* What the readers of foreign formats share. */
#pragma once

#include "formats/input.h"
#include "reader/write/writer.h"

/* Each fills an empty file with a capture. */
typedef gboolean ProfImportFunc(ProfInput *input, const struct prof_file *file,
                                const ProfProgress *writing, GError **error);

/* A capture that is not whole gets no end packet. */
gboolean prof_import_finish(ProfWriter *writer, gboolean is_whole, GError **error);

/* `excess` is such as "more than 500,000 threads". Returns FALSE. */
gboolean prof_fail_on_limit(GError **error, const char *name, const char *excess);

/* Adds to a list of what is left out. */
void prof_list_add(GString *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds "3 flow events", unless the count is 0. */
void prof_list_omission(GString *list, guint64 count, const char *noun);
