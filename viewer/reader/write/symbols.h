/* Writes the symbols of the addresses in a capture's stacks, so that it opens on any machine. */
#pragma once

#include "base/progress.h"
#include "reader/model/symbols.h"
#include "reader/write/writer.h"

/* A set of addresses. The second calls `on_module`, which may be NULL, with the first address of
 * each module that is new to the set. */
GHashTable *prof_addresses_new(void);
void prof_addresses_add(GHashTable *addresses, const struct prof_run_contents *contents,
                        const struct prof_placed_general *placed,
                        void (*on_module)(guint64 address, gpointer data), gpointer data);

/* Those of all its stacks, and the first of each module. NULL if it fails. */
GHashTable *prof_capture_dup_addresses(ProfCapture *capture, const ProfProgress *progress,
                                       GError **error);

/* Between runs. With `only_new`, those that the capture has stored are left out. Returns how many
 * were written. */
guint prof_writer_add_symbols(ProfWriter *writer, ProfCapture *capture, GHashTable *addresses,
                              gboolean only_new);

/* Adds the new ones to the end of the capture's own file, which must be whole. The capture is of no
 * further use. */
gboolean prof_capture_append_symbols(ProfCapture *capture, const ProfProgress *progress,
                                     GError **error);
