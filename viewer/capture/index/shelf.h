/* A shelf: a file in the cache directory that holds the parts of an index which need not be in
 * memory. It may be lost or damaged at any time, so every part is checked as it is read. */
#pragma once

#include <glib.h>

typedef struct ProfShelf ProfShelf;

/* All zeros is no place. */
typedef struct {
    guint64 offset, size_bytes, check;
} ProfShelfPlace;

/* An empty one, whose file goes with it unless it is kept. NULL if there is no cache directory. */
ProfShelf *prof_shelf_new(void);
void prof_shelf_free(ProfShelf *shelf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfShelf, prof_shelf_free)

/* FALSE if there is no room. */
gboolean prof_shelf_put(ProfShelf *shelf, gconstpointer bytes, gsize size, ProfShelfPlace *place);

/* A copy for g_free(), or NULL. */
gpointer prof_shelf_get(ProfShelf *shelf, ProfShelfPlace place);

/* Leaves the file for later, with `last` as the part to begin from. Nothing more can be put. */
void prof_shelf_keep(ProfShelf *shelf, guint64 key, ProfShelfPlace last);

/* Keeps it from any later reader. It can still be used. */
void prof_shelf_discard(ProfShelf *shelf);

/* One that was kept, or NULL. */
ProfShelf *prof_shelf_find(guint64 key, ProfShelfPlace *last);
