/* Lets captures be opened from foreign files, and connections be made to foreign programs. */
#pragma once

#include "capture/write/writer.h"
#include "convert/input.h"

/* Once, before any capture is opened. */
void prof_import_register(void);

/* For the formats. Each fills an empty file with a capture. */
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
