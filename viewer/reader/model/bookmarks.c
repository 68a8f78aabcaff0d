#include "reader/model/bookmarks.h"

#include "reader/model/capture-private.h"

static void fill(ProfBookmark *bookmark, guint32 color, const char *note)
{
    g_autofree char *valid = g_utf8_make_valid(note, -1);
    bookmark->color = color & 0xffffff;
    prof_text_copy(bookmark->note, sizeof bookmark->note, valid);
}

static guint insert(ProfCapture *capture, const struct prof_bookmark *source)
{
    GPtrArray *bookmarks = capture->bookmarks;
    if (bookmarks->len == PROF_BOOKMARK_LIMIT)
        return 0;
    ProfBookmark *bookmark = g_new(ProfBookmark, 1);
    bookmark->id = 1;
    bookmark->time_ns = source->time_ns;
    fill(bookmark, source->color, source->note);

    guint place = 0;
    for (guint i = 0; i < bookmarks->len; i++) {
        const ProfBookmark *other = bookmarks->pdata[i];
        bookmark->id = MAX(bookmark->id, other->id + 1);
        place += other->time_ns <= source->time_ns;
    }
    g_ptr_array_insert(bookmarks, (gint)place, bookmark);
    return bookmark->id;
}

guint prof_bookmarks_add(ProfCapture *capture, const struct prof_bookmark *bookmark)
{
    PROF_CAPTURE_CHANGING(capture);
    guint id = insert(capture, bookmark);
    capture->bookmark_edits += id > 0;
    return id;
}

const GPtrArray *prof_capture_get_bookmarks(const ProfCapture *capture)
{
    return capture->bookmarks;
}

guint64 prof_bookmarks_count_edits(const ProfCapture *capture)
{
    return capture->bookmark_edits;
}

const ProfBookmark *prof_bookmarks_find(const ProfCapture *capture, guint id)
{
    for (guint i = 0; i < capture->bookmarks->len; i++)
        if (((ProfBookmark *)capture->bookmarks->pdata[i])->id == id)
            return capture->bookmarks->pdata[i];
    return NULL;
}

GPtrArray *prof_bookmarks_dup(const ProfCapture *capture, ProfRange range, gint64 shift_ns)
{
    GPtrArray *copies = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < capture->bookmarks->len; i++) {
        ProfBookmark copy = *(ProfBookmark *)capture->bookmarks->pdata[i];
        if (!prof_range_touches(range, copy.time_ns, copy.time_ns))
            continue;
        copy.time_ns += shift_ns;
        g_ptr_array_add(copies, g_memdup2(&copy, sizeof copy));
    }
    return copies;
}

void prof_bookmarks_edit(ProfCapture *capture, guint id, guint32 color, const char *note)
{
    PROF_CAPTURE_CHANGING(capture);
    ProfBookmark *bookmark = (ProfBookmark *)prof_bookmarks_find(capture, id);
    if (!bookmark || (bookmark->color == color && strcmp(bookmark->note, note) == 0))
        return;
    fill(bookmark, color, note);
    capture->bookmark_edits++;
}

void prof_bookmarks_remove(ProfCapture *capture, guint id)
{
    PROF_CAPTURE_CHANGING(capture);
    capture->bookmark_edits +=
        g_ptr_array_remove(capture->bookmarks, (gpointer)prof_bookmarks_find(capture, id));
}

gboolean prof_bookmarks_read(ProfCapture *capture, struct prof_bytes *payload)
{
    for (struct prof_bookmark bookmark; prof_bytes_left(payload) > 0;)
        if (!prof_bookmark_read(payload, &bookmark) || !insert(capture, &bookmark))
            return FALSE;
    return TRUE;
}
