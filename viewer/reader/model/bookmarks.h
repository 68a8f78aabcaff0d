/* Moments that the user has marked. They are saved with the capture. The caller holds its lock. */
#pragma once

#include "reader/model/capture.h"

#define PROF_BOOKMARK_COLOR 0xc061cb /* of a new one */

typedef struct {
    guint id; /* from 1, for as long as the capture is open */
    gint64 time_ns;
    guint32 color;                      /* 0xRRGGBB */
    char note[PROF_BOOKMARK_NOTE_SIZE]; /* valid UTF-8 */
} ProfBookmark;

/* ProfBookmark, in order of time. */
const GPtrArray *prof_capture_get_bookmarks(const ProfCapture *capture);

guint64 prof_bookmarks_count_edits(const ProfCapture *capture);

/* Returns the id, or 0 if there are PROF_BOOKMARK_LIMIT already. A longer note is cut. */
guint prof_bookmarks_add(ProfCapture *capture, const struct prof_bookmark *bookmark);

/* NULL if there is none. */
const ProfBookmark *prof_bookmarks_find(const ProfCapture *capture, guint id);

/* Copies of those in a range, later by `shift_ns`. */
GPtrArray *prof_bookmarks_dup(const ProfCapture *capture, ProfRange range, gint64 shift_ns);

void prof_bookmarks_edit(ProfCapture *capture, guint id, guint32 color, const char *note);
void prof_bookmarks_remove(ProfCapture *capture, guint id);

/* For the indexer: takes in a packet's payload. FALSE if it is malformed. */
gboolean prof_bookmarks_read(ProfCapture *capture, struct prof_bytes *payload);
