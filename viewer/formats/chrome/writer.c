/* Times count from the capture's origin, since readers hold them in doubles. */
#include "formats/chrome/chrome.h"
#include "formats/export.h"
#include "formats/json.h"
#include "reader/model/bookmarks.h"
#include "reader/query/scope.h"

#include <math.h>

typedef struct {
    guint64 process, thread;
    gint64 marked_ns; /* its latest frame mark */
} Place;

typedef struct {
    ProfCapture *capture;
    yajl_gen json;
    GHashTable *places; /* by track id */
    Place *place;       /* of the run */
    guint64 n_slices, n_switches, n_abandoned;
} Work;

static void add_text(yajl_gen json, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    prof_json_text(json, key, valid ? valid : text);
}

static void add_microseconds(yajl_gen json, const char *key, gint64 ns)
{
    char text[32];
    prof_json_key(json, key);
    yajl_gen_number(json, text,
                    (size_t)g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT ".%03d", ns / 1000,
                                       (int)(ns % 1000)));
}

static void begin_event(Work *work, const char *phase, const char *name, const char *category,
                        gint64 time_ns)
{
    yajl_gen_map_open(work->json);
    prof_json_text(work->json, "ph", phase);
    add_text(work->json, "name", name);
    prof_json_text(work->json, "cat", category);
    prof_json_count(work->json, "pid", work->place->process);
    prof_json_count(work->json, "tid", work->place->thread);
    add_microseconds(work->json, "ts",
                     MAX(time_ns, work->capture->begin_ns) -
                         prof_capture_get_origin_ns(work->capture));
}

/* With one argument, unless the key is NULL. */
static void end_event(Work *work, const char *key, const char *text)
{
    prof_json_key(work->json, "args");
    yajl_gen_map_open(work->json);
    if (key)
        add_text(work->json, key, text);
    yajl_gen_map_close(work->json);
    yajl_gen_map_close(work->json);
}

static void add_instant(Work *work, const char *name, const char *category, gint64 time_ns,
                        const char *scope, const char *value)
{
    begin_event(work, "i", name, category, time_ns);
    prof_json_text(work->json, "s", scope);
    end_event(work, value ? "value" : NULL, value);
}

static void add_metadata(Work *work, const char *what, const char *name)
{
    begin_event(work, "M", what, "__metadata", 0);
    end_event(work, "name", name);
}

static void add_frame(Work *work, const struct prof_block *frame, gint64 cutoff_ns)
{
    if (frame->begin_ns != work->place->marked_ns && frame->begin_ns >= cutoff_ns)
        add_instant(work, "frame", PROF_CHROME_FRAME_CATEGORY, frame->begin_ns, "t", NULL);
    add_instant(work, "frame", PROF_CHROME_FRAME_CATEGORY, work->place->marked_ns = frame->end_ns,
                "t", NULL);
}

static void add_role(Work *work, const char *role)
{
    if (role)
        prof_json_text(work->json, PROF_CHROME_ROLE_KEY, role);
}

static void add_id(Work *work, guint64 id)
{
    char text[32];
    g_snprintf(text, sizeof text, "0x%" G_GINT64_MODIFIER "x", id);
    prof_json_text(work->json, "id", text);
}

/* Ends the event with which a block begins. Only a block with no time of its own, or one that is
 * cut, can have a child with the same times, and so needs its depth. */
static void end_opening(Work *work, const struct prof_block *block, gboolean is_cut)
{
    if (block->lane == PROF_LANE_BLOCKS && (block->self_ns == 0 || is_cut))
        prof_json_count(work->json, PROF_CHROME_DEPTH_KEY, block->depth);
    if (is_cut)
        prof_json_flag(work->json, PROF_CHROME_CUT_KEY, TRUE);
    end_event(work, is_cut ? "cut" : NULL, "it began earlier");
}

static void add_async(Work *work, const struct prof_block *block, gint64 cutoff_ns,
                      const char *role)
{
    const ProfDescriptor *site = prof_capture_find_site(work->capture, block->descriptor);
    work->n_slices++;
    for (int side = 0; side < 2 - block->is_open; side++) {
        begin_event(work, side ? "e" : "b", block->name ? block->name : site->name,
                    *site->group ? site->group : PROF_CHROME_NO_CATEGORY,
                    side ? block->end_ns : MAX(block->begin_ns, cutoff_ns));
        add_id(work, work->n_slices);
        add_role(work, role);
        if (side)
            end_event(work, NULL, NULL);
        else
            end_opening(work, block, block->begin_ns < cutoff_ns);
    }
}

/* What is cut at either end is written as far as it is known. Perfetto takes slices that overlap on
 * a thread for errors, so blocks with given times are async. */
static void add_block(Work *work, const struct prof_block *block, gint64 cutoff_ns)
{
    if (block->lane != PROF_LANE_BLOCKS) {
        add_async(work, block, cutoff_ns,
                  block->lane == PROF_LANE_GIVEN ? PROF_CHROME_GIVEN : NULL);
        return;
    }
    const ProfDescriptor *site = prof_capture_find_site(work->capture, block->descriptor);
    gint64 begin_ns = MAX(block->begin_ns, cutoff_ns);
    begin_event(work, block->is_open ? "B" : "X", block->name ? block->name : site->name,
                site->group, begin_ns);
    if (!block->is_open)
        add_microseconds(work->json, "dur", block->end_ns - begin_ns);
    add_role(work, site->id == PROF_DESCRIPTOR_STALL ? PROF_CHROME_STALL
                   : site->id == PROF_DESCRIPTOR_GAP ? PROF_CHROME_GAP
                                                     : NULL);
    end_opening(work, block, block->begin_ns < cutoff_ns);
}

/* Blocks that lost their ends in the middle of a track. As a `B`, each would hold all the rest. */
static void add_abandoned(Work *work, const ProfTrack *track)
{
    for (guint i = 0; track->abandoned && i < track->abandoned->len; i++) {
        const ProfSummary *summary = track->abandoned->pdata[i];
        work->n_abandoned += summary->n_slices;
        for (const ProfSlice *slice = summary->slices; slice < summary->slices + summary->n_slices;
             slice++)
            if (slice->descriptor >= PROF_DESCRIPTOR_FIRST_SITE)
                add_async(work,
                          &(struct prof_block){slice->cut & PROF_CUT_BEGIN ? 0 : slice->begin_ns,
                                               slice->end_ns, .name = slice->name,
                                               .descriptor = slice->descriptor,
                                               .lane = PROF_LANE_BLOCKS, .depth = slice->depth},
                          slice->begin_ns, PROF_CHROME_UNFINISHED);
    }
}

/* An arrow from the thread that issued a GPU's block. */
static void add_flow(Work *work, const struct prof_block *block, const struct prof_issue *issue)
{
    Place *queue = work->place,
          *thread = g_hash_table_lookup(work->places, GUINT_TO_POINTER(issue->track));
    gint64 issued_ns = block->begin_ns - issue->delay_ns;
    if (!thread || issued_ns < work->capture->begin_ns)
        return;
    work->n_slices++;
    for (int side = 0; side < 2; side++) {
        work->place = side ? queue : thread;
        begin_event(work, side ? "f" : "s", "issue", "GPU", side ? block->begin_ns : issued_ns);
        prof_json_count(work->json, "id", work->n_slices);
        prof_json_text(work->json, "bp", "e");
        end_event(work, NULL, NULL);
    }
}

static void add_point(Work *work, const struct prof_point *point, gboolean is_update)
{
    const ProfDescriptor *site = prof_capture_find_site(work->capture, point->descriptor);
    const char *text = prof_point_text(point);
    if (point->kind == PROF_KIND_EVENT) {
        add_instant(work, text ? text : site->name, site->group, point->time_ns, "t", NULL);
    } else if (point->type == PROF_TYPE_TEXT || point->is_array ||
               !isfinite(prof_point_number(point, 0))) {
        g_autofree char *words =
            text ? g_strdup(text) : prof_point_dup_words(point, site->unit, G_MAXUINT);
        add_instant(work, site->name, site->group, point->time_ns, "t", words);
    } else {
        begin_event(work, "C", site->name, site->group, point->time_ns);
        if (point->key)
            add_id(work, point->key);
        add_role(work, is_update ? PROF_CHROME_UPDATE : PROF_CHROME_SAMPLE);
        prof_json_key(work->json, "args");
        yajl_gen_map_open(work->json);
        prof_json_key(work->json, "value");
        prof_json_number(work->json, prof_point_number(point, 0),
                         point->type == PROF_TYPE_BOOL ? PROF_STYLE_INTEGER
                                                       : prof_point_style(point, PROF_UNIT_COUNT));
        yajl_gen_map_close(work->json);
        yajl_gen_map_close(work->json);
    }
}

static void add_run(const ProfRun *run, gpointer data)
{
    Work *work = data;
    const struct prof_run_contents *contents = run->contents;
    if (!(work->place = g_hash_table_lookup(work->places, GUINT_TO_POINTER(contents->track.id))))
        return;
    ProfNesting nesting = {.run = run};
    for (guint32 i = 0; !run->source && i < contents->n_open; i++)
        add_block(work, prof_nesting_next(&nesting), run->cutoff_ns);
    /* Backward, since other readers take the first of two with the same times for the outer. */
    for (const struct prof_block *block = contents->blocks + contents->n_blocks;
         block-- > contents->blocks;) {
        work->n_switches += block->lane == PROF_LANE_CPU && run->source;
        if (block->lane != PROF_LANE_CPU && block->lane != PROF_LANE_FRAMES &&
            (block->end_ns > run->cutoff_ns || block->begin_ns >= run->cutoff_ns) &&
            block->is_open == !run->source && block->descriptor != PROF_DESCRIPTOR_FIBER)
            add_block(work, block, run->cutoff_ns);
        if (block->is_issued)
            add_flow(work, block, prof_run_issue_of(contents, block));
    }
    PROF_FOR_EACH_BLOCK(block, run)
        if (block->lane == PROF_LANE_FRAMES && block->end_ns >= run->cutoff_ns)
            add_frame(work, block, run->cutoff_ns);
    PROF_FOR_EACH_POINT(placed, run)
        if (placed->point.time_ns >= run->cutoff_ns)
            add_point(work, &placed->point, prof_track_has_updates(&contents->track));
}

/* The system uses its ids again, and fibers have none, so some must be made up. */
static guint64 claim_id(GHashTable *taken, guint64 wanted, guint64 *next_made_up)
{
    while (wanted == 0 || wanted > G_MAXINT32 || !g_hash_table_add(taken, GUINT_TO_POINTER(wanted)))
        wanted = ++*next_made_up;
    return wanted;
}

static void add_tracks(Work *work)
{
    ProfCapture *capture = work->capture;
    g_autoptr(GHashTable) process_ids = g_hash_table_new(NULL, NULL),
                          thread_ids = g_hash_table_new(NULL, NULL);
    guint64 next_made_up = 1 << 30, process_id = 0;
    PROF_CAPTURE_LOCKED(capture);
    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    for (guint i = 0; i < tracks->len; i++) {
        const ProfTrack *track = tracks->pdata[i];
        ProfProcess process = prof_capture_get_process(capture, track->process);
        gboolean is_first =
            i == 0 || track->process != ((ProfTrack *)tracks->pdata[i - 1])->process;
        process_id = is_first ? claim_id(process_ids, process.id, &next_made_up) : process_id;
        work->place =
            g_memdup2(&(Place){process_id, claim_id(thread_ids, track->os_id, &next_made_up), 0},
                      sizeof(Place));
        g_hash_table_insert(work->places, GUINT_TO_POINTER(track->id), work->place);
        if (is_first)
            add_metadata(work, "process_name", process.program);
        if (track->kind != PROF_TRACK_SHARED)
            add_metadata(work, "thread_name", track->name);
        add_abandoned(work, track);
        for (guint j = 0; i == 0 && j < capture->bookmarks->len; j++) {
            const ProfBookmark *bookmark = capture->bookmarks->pdata[j];
            add_instant(work, *bookmark->note ? bookmark->note : "bookmark", "bookmark",
                        bookmark->time_ns, "g", NULL);
        }
    }
}

static void add_origin(Work *work)
{
    const struct prof_cut_origin *origin = &work->capture->origin;
    PROF_CAPTURE_LOCKED(work->capture);
    const ProfTrack *track = prof_capture_get_frames(work->capture).track;
    work->place =
        track ? g_hash_table_lookup(work->places, GUINT_TO_POINTER(track->id)) : work->place;
    if (!work->place || (!origin->lead_ns && !origin->budget_ns))
        return;
    begin_event(work, "M", PROF_CHROME_ORIGIN, "__metadata", 0);
    prof_json_key(work->json, "args");
    yajl_gen_map_open(work->json);
    prof_json_count(work->json, "budget_ns", (guint64)origin->budget_ns);
    prof_json_count(work->json, "frames_before", origin->frames_before);
    yajl_gen_map_close(work->json);
    yajl_gen_map_close(work->json);
}

gboolean prof_export_chrome(ProfCapture *capture, FILE *to, GString *omissions,
                            const ProfProgress *progress, GError **error)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Work work = {capture, prof_json_begin(to, FALSE), .places = places};
    yajl_gen_map_open(work.json);
    prof_json_text(work.json, "displayTimeUnit", "ns");
    prof_json_key(work.json, "traceEvents");
    yajl_gen_array_open(work.json);
    add_tracks(&work);
    add_origin(&work);
    gboolean is_read =
        prof_capture_scan(capture, &(ProfScan){.with_tails = TRUE, .order = PROF_IN_FILE_ORDER},
                          add_run, &work, progress, error);
    yajl_gen_array_close(work.json);
    yajl_gen_map_close(work.json);
    prof_json_finish(work.json);
    (void)fputc('\n', to);
    if (work.n_switches > 0)
        prof_list_add(omissions, "context switches");
    /* The index keeps only so many. */
    prof_list_omission(omissions, capture->n_abandoned - work.n_abandoned, "unfinished block");
    return is_read;
}
