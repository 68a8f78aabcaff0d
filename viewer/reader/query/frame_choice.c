#include "reader/query/frame_choice.h"

#include "reader/model/capture-private.h"
#include "reader/query/cursor.h"

gboolean prof_site_can_be_frames(const ProfDescriptor *site)
{
    return site->id >= PROF_DESCRIPTOR_FIRST_SITE && site->kind != PROF_KIND_VALUE &&
           site->kind != PROF_KIND_COUNTER;
}

typedef struct {
    const char *name;
    GHashTable *sites; /* a set */
    guint64 count;     /* of their records */
    ProfSelection selection;
    ProfFrameList *list;
} Choice;

static void find_sites(Choice *choice, const ProfCapture *capture)
{
    for (guint id = 0; id < capture->descriptors->len; id++) {
        const ProfDescriptor *site = capture->descriptors->pdata[id];
        if (!site || !prof_site_can_be_frames(site) || strcmp(site->name, choice->name) != 0)
            continue;
        g_hash_table_add(choice->sites, (gpointer)site);
        choice->count += site->stats.count;
        choice->selection.sites |= PROF_SITE_BIT(id);
    }
}

/* Of the threads of that name, the one with the most frames. NULL if there is none. */
static ProfTrack *find_thread(const ProfCapture *capture, const char *name)
{
    name += g_str_has_prefix(name, PROF_THREAD_PREFIX) ? strlen(PROF_THREAD_PREFIX) : 0;
    ProfTrack *best = NULL;
    for (guint i = 0; i < capture->tracks->len; i++) {
        ProfTrack *track = capture->tracks->pdata[i];
        g_autofree char *title = prof_track_dup_title(track, capture);
        gboolean is_named =
            strcmp(track->name, name) == 0 || strcmp(title, name) == 0 ||
            (track->os_id &&
             strcmp(prof_words_exact(track->os_id, PROF_STYLE_INTEGER).text, name) == 0);
        if (is_named && track->kind != PROF_TRACK_SHARED &&
            (!best || track->n_frames > best->n_frames))
            best = track;
    }
    return best;
}

static gboolean crosses_pause(ProfCapture *capture, ProfRange range)
{
    PROF_CAPTURE_LOCKED(capture);
    const ProfRange *pauses = (ProfRange *)capture->pauses->data;
    guint low = 0;
    for (guint high = capture->pauses->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (pauses[middle].to_ns <= range.from_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low < capture->pauses->len && pauses[low].from_ns < range.to_ns;
}

/* An instant ends the frame that the one before it on its thread began. `marks` has those. */
static void add_frame(GArray *frames, GHashTable *marks, ProfCapture *capture,
                      const ProfRecord *record)
{
    ProfListedFrame frame = {
        {record->begin_ns, record->end_ns}, record->track->id, record->site->id};
    if (prof_lane_get_traits(record->lane).is_instant) {
        gint64 *mark_ns = g_hash_table_lookup(marks, GUINT_TO_POINTER(frame.track));
        if (!mark_ns)
            g_hash_table_insert(marks, GUINT_TO_POINTER(frame.track), mark_ns = g_new0(gint64, 1));
        frame.range.from_ns = *mark_ns;
        *mark_ns = frame.range.to_ns;
        if (!frame.range.from_ns || crosses_pause(capture, frame.range))
            return;
    }
    g_array_append_val(frames, frame);
}

static int compare_frames(gconstpointer left, gconstpointer right)
{
    const ProfListedFrame *a = left, *b = right;
    if (a->range.from_ns != b->range.from_ns)
        return a->range.from_ns < b->range.from_ns ? -1 : 1;
    return (a->range.to_ns < b->range.to_ns) - (a->range.to_ns > b->range.to_ns);
}

/* A call inside another of the same name is part of that frame. Spans have no such order. */
static void sort_frames(GArray *frames, ProfCapture *capture)
{
    g_array_sort(frames, compare_frames);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL); /* by track: a place, from 1 */
    ProfListedFrame *all = (ProfListedFrame *)frames->data;
    const ProfDescriptor *site = NULL;
    guint n = 0;
    for (guint i = 0; i < frames->len; i++) {
        gpointer track = GUINT_TO_POINTER(all[i].track);
        guint outer = GPOINTER_TO_UINT(g_hash_table_lookup(latest, track));
        if (!site || site->id != all[i].descriptor)
            site = prof_capture_find_site(capture, all[i].descriptor);
        if (outer && site->kind == PROF_KIND_BLOCK &&
            all[i].range.to_ns <= all[outer - 1].range.to_ns &&
            all[i].range.from_ns < all[outer - 1].range.to_ns)
            continue;
        all[n++] = all[i];
        g_hash_table_insert(latest, track, GUINT_TO_POINTER(n));
    }
    g_array_set_size(frames, n);
}

static void copy_mark(gpointer track, gpointer time_ns, gpointer marks)
{
    g_hash_table_insert(marks, track, g_memdup2(time_ns, sizeof(gint64)));
}

/* It goes on from the present list, if that is of the same name. */
static gboolean list_frames(Choice *choice, ProfCapture *capture, const ProfProgress *progress,
                            GError **error)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(ProfListedFrame));
    g_autoptr(GHashTable) marks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    prof_capture_lock(capture);
    const ProfFrameList *before = capture->chosen_frames;
    if (before && strcmp(capture->frame_choice, choice->name) == 0) {
        g_array_append_vals(frames, before->frames->data, before->frames->len);
        g_hash_table_foreach(before->marks, copy_mark, marks);
        choice->selection.first_packet = before->n_packets;
    }
    prof_capture_unlock(capture);

    g_autoptr(ProfCursor) cursor = prof_cursor_new(capture, &choice->selection, progress);
    for (const ProfRecord *record;
         choice->selection.end_packet > 0 && (record = prof_cursor_next(cursor));)
        if (choice->selection.sites & PROF_SITE_BIT(record->site->id) &&
            g_hash_table_contains(choice->sites, record->site))
            add_frame(frames, marks, capture, record);
    if (!prof_cursor_check(cursor, error))
        return FALSE;

    sort_frames(frames, capture);
    choice->list = prof_frame_list_new(g_steal_pointer(&frames), g_steal_pointer(&marks),
                                       choice->selection.end_packet);
    return TRUE;
}

static gboolean check_choice(const Choice *choice, const ProfTrack *thread, GError **error)
{
    if (choice->count > PROF_MOST_LISTED_FRAMES)
        return prof_fail(error, PROF_ERROR_QUESTION,
                         "“%s” would make %s, and the most is %s. Save a range first", choice->name,
                         prof_words_counted(choice->count, "frame").text,
                         prof_words_count(PROF_MOST_LISTED_FRAMES).text);
    if (thread && thread->n_frames == 0)
        return prof_fail(error, PROF_ERROR_QUESTION,
                         "the thread “%s” marks no frames. Name one of its blocks instead",
                         thread->name);
    return thread || g_hash_table_size(choice->sites) > 0 ||
           prof_fail(error, PROF_ERROR_QUESTION,
                     "no thread, and no site of blocks, spans, sections or events, is named “%s”",
                     choice->name);
}

gboolean prof_capture_choose_frames(ProfCapture *capture, const char *name,
                                    const ProfProgress *progress, GError **error)
{
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    Choice choice = {name, .sites = sites};
    ProfTrack *thread = NULL;
    if (name) {
        PROF_CAPTURE_LOCKED(capture);
        find_sites(&choice, capture);
        choice.selection.end_packet = capture->packets->len;
        thread = g_hash_table_size(sites) == 0 ? find_thread(capture, name) : NULL;
        if (!check_choice(&choice, thread, error))
            return FALSE;
    }
    if (name && !thread && !list_frames(&choice, capture, progress, error))
        return FALSE;

    PROF_CAPTURE_CHANGING(capture);
    prof_frame_list_free(capture->chosen_frames, &capture->summaries);
    capture->chosen_frames = choice.list;
    capture->chosen_marks = thread;
    capture->frame_choice = name ? prof_capture_keep_text(capture, name) : NULL;
    capture->generation++;
    return TRUE;
}
