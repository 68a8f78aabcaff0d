/* Begins and ends may be in any order, so they are sorted before they are paired. */
#include "convert/chrome/chrome.h"

#include "convert/chrome/events.h"
#include "convert/chrome/names.h"
#include "convert/sorter.h"

#include <math.h>
#include <xxhash.h>

enum {
    MOST_SOUGHT = 256
};

typedef enum {
    FLOWS,
    SAMPLES,
    OBJECTS,
    STEPS,
    UNKNOWN_KINDS,
    UNTIMED,
    UNPLACED,
    STRAY_SPAN_ENDS,
    OMISSIONS,
} Omission;

/* Some programs write a slice as it begins, and others as it ends, after its children. That decides
 * which of two with the same times is the outer. */
typedef struct {
    ProfRange latest;
    gboolean are_children_first;
} Habit;

typedef struct {
    ProfBuilder *builder;
    ProfNames *names;
    ProfSorter *halves;
    GString *scratch;
    GArray *habits; /* by track */
    gboolean has_origin;
    struct prof_cut_origin origin;
    gint64 n_events;
    guint64 omitted[OMISSIONS], n_stray_ends;
} Reader;

/* A half's kind. Its data is its track, and then its name if that is its own. */
enum {
    BEGIN,
    END
};

#define FIELD(event, name) ((event)->fields[PROF_FIELD_##name])

static guint32 find_site(Reader *reader, const ProfEvent *event, enum prof_kind kind,
                         const char **own_name)
{
    return prof_names_find_site(reader->names, kind, FIELD(event, NAME), FIELD(event, CATEGORY),
                                own_name);
}

/* Async halves belong together if these are the same. Their ids are for all processes, unless they
 * are local. */
static gint64 key_of(Reader *reader, const ProfEvent *event)
{
    g_string_printf(reader->scratch, "%s\1%s\1%s\1%s\1%s\1%s", FIELD(event, CATEGORY),
                    FIELD(event, SCOPE), FIELD(event, ID), FIELD(event, LOCAL_ID),
                    *FIELD(event, LOCAL_ID) ? FIELD(event, PROCESS) : "",
                    strchr("SF", *FIELD(event, PHASE)) ? FIELD(event, NAME) : "");
    return (gint64)(XXH3_64bits(reader->scratch->str, reader->scratch->len) >> 1);
}

/* Those of a thread are sorted under its track, and async ones under track 0 by their key. */
static void add_half(Reader *reader, const ProfEvent *event, guint32 track, gint64 time_ns,
                     int side, gboolean is_async)
{
    const char *name = NULL;
    guint32 site =
        side == BEGIN || (is_async && *FIELD(event, NAME))
            ? find_site(reader, event, is_async ? PROF_KIND_SPAN : PROF_KIND_BLOCK, &name)
            : 0;
    ProfItem item = {
        is_async ? 0 : track, is_async ? key_of(reader, event) : 0, time_ns, reader->n_events, site,
        .kind = (guint8)side};
    g_string_append_len(g_string_truncate(reader->scratch, 0), (const char *)&track, sizeof track);
    item.size_bytes = (guint16)g_string_append(reader->scratch, name ? name : "")->len;
    prof_sorter_add(reader->halves, &item, reader->scratch->str);
}

static void add_complete(Reader *reader, const ProfEvent *event, guint32 track, gint64 time_ns)
{
    gint64 duration_ns;
    if (!prof_parse_microseconds(FIELD(event, DURATION), &duration_ns) || duration_ns < 0 ||
        time_ns + duration_ns >= PROF_TIME_LIMIT_NS) {
        reader->omitted[UNTIMED]++;
        return;
    }
    if (track >= reader->habits->len)
        g_array_set_size(reader->habits, track + 1);
    Habit *habit = &g_array_index(reader->habits, Habit, track);
    gint64 end_ns = time_ns + duration_ns;
    if (time_ns < habit->latest.from_ns && habit->latest.to_ns <= end_ns + PROF_ROUNDING_NS)
        habit->are_children_first = TRUE;
    else if (habit->latest.from_ns < time_ns && end_ns < habit->latest.to_ns)
        habit->are_children_first = FALSE;
    habit->latest = (ProfRange){time_ns, end_ns};
    ProfSlice slice = {track, 0, time_ns, end_ns,
                       .order = habit->are_children_first ? -reader->n_events : reader->n_events};
    slice.site = find_site(reader, event, PROF_KIND_BLOCK, &slice.name);
    prof_builder_add_slice(reader->builder, PROF_LANE_BLOCKS, &slice);
}

static void add_instant(Reader *reader, const ProfEvent *event, guint32 track, gint64 time_ns)
{
    if (strcmp(FIELD(event, CATEGORY), PROF_CHROME_FRAME_CATEGORY) == 0) {
        prof_builder_add_slice(reader->builder, PROF_LANE_FRAMES,
                               &(ProfSlice){track, 0, time_ns, .end_ns = time_ns});
        return;
    }
    const char *name;
    guint32 site = find_site(reader, event, PROF_KIND_EVENT, &name);
    prof_builder_add_point(reader->builder, track,
                           &(struct prof_point){time_ns, 0, (const guint8 *)name,
                                                name ? (guint32)strlen(name) : 0, site,
                                                PROF_KIND_EVENT,
                                                .type = name ? PROF_TYPE_TEXT : PROF_TYPE_NONE});
}

#define FOR_EACH_ARGUMENT(key, value, event)                     \
    for (const char *(key) = (event)->arguments, *(value);       \
         (key) < (event)->arguments + (event)->argument_bytes && \
         ((value) = (key) + strlen(key) + 1);                    \
         (key) = (value) + strlen(value) + 1)

static void add_count(Reader *reader, const ProfEvent *event, guint32 track, gint64 time_ns,
                      const char *key, const char *text)
{
    char *end;
    double real = g_ascii_strtod(text, &end);
    if (end == text || *end)
        return;
    /* Each process has counters of its own. */
    GString *path = g_string_truncate(reader->scratch, 0);
    if (g_ascii_strtoull(FIELD(event, PROCESS), NULL, 10) !=
        prof_names_get_first_process(reader->names).id)
        g_string_append_printf(path, "process %s/", FIELD(event, PROCESS));
    g_string_append(path, FIELD(event, NAME));
    if (*FIELD(event, ID))
        g_string_append_printf(path, " %s", FIELD(event, ID));
    if (strcmp(key, "value") != 0)
        g_string_append_printf(path, "/%s", key);
    const char *own_name;
    guint32 site = prof_names_find_site(reader->names, PROF_KIND_COUNTER, path->str,
                                        FIELD(event, CATEGORY), &own_name);
    gint64 whole = 0;
    gboolean is_whole = g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &whole, NULL);
    if (!is_whole && real == trunc(real) && fabs(real) < 0x1p53) {
        is_whole = TRUE;
        whole = (gint64)real;
    }
    if (own_name) {
        reader->omitted[UNPLACED]++;
        return;
    }
    if (!is_whole)
        prof_names_note_fraction(reader->names, site);
    prof_builder_add_point(
        reader->builder, track,
        &(struct prof_point){time_ns, 0, is_whole ? (guint8 *)&whole : (guint8 *)&real, sizeof real,
                             site, PROF_KIND_COUNTER,
                             .type = is_whole ? PROF_TYPE_INT64 : PROF_TYPE_DOUBLE});
}

/* Whether a counter has only whole numbers is known only at the end. */
static void amend_count(struct prof_point *point, gpointer names)
{
    if (point->kind == PROF_KIND_COUNTER)
        point->kind = (guint8)prof_names_get_kind(names, point->descriptor);
}

static void take_origin(Reader *reader, const ProfEvent *event)
{
    reader->has_origin = TRUE;
    reader->origin.frame_thread_id = g_ascii_strtoull(FIELD(event, THREAD), NULL, 10);
    FOR_EACH_ARGUMENT(key, value, event)
    {
        guint64 number = MIN(g_ascii_strtoull(value, NULL, 10), PROF_TIME_LIMIT_NS);
        if (strcmp(key, "budget_ns") == 0)
            reader->origin.budget_ns = (gint64)number;
        else if (strcmp(key, "frames_before") == 0)
            reader->origin.frames_before = number;
    }
}

static void take_metadata(Reader *reader, const ProfEvent *event)
{
    if (strcmp(FIELD(event, NAME), PROF_CHROME_ORIGIN) == 0)
        take_origin(reader, event);
    FOR_EACH_ARGUMENT(key, value, event)
    {
        if (strcmp(key, "name") != 0)
            continue;
        guint32 track =
            strcmp(FIELD(event, NAME), "thread_name") == 0
                ? prof_names_find_track(reader->names, FIELD(event, PROCESS), FIELD(event, THREAD))
                : 0;
        if (track)
            prof_builder_name_track(reader->builder, track, value);
        else if (strcmp(FIELD(event, NAME), "process_name") == 0)
            prof_names_name_process(reader->names, FIELD(event, PROCESS), value);
    }
}

static Omission omission_of(char phase)
{
    return strchr("stf", phase)   ? FLOWS
           : phase == 'P'         ? SAMPLES
           : strchr("NOD", phase) ? OBJECTS
           : strchr("Tp", phase)  ? STEPS
                                  : UNKNOWN_KINDS;
}

static void take_event(const ProfEvent *event, gpointer data)
{
    Reader *reader = data;
    const char *phases = FIELD(event, PHASE);
    char phase = (char)(*phases && !phases[1] ? *phases : '?');
    gboolean is_async = strchr("beSF", phase) != NULL;
    gint64 time_ns;
    guint32 track;
    reader->n_events++;
    if (phase == 'M') {
        take_metadata(reader, event);
    } else if (!is_async && !strchr("XBEiIRnC", phase)) {
        /* Some writers end their list with {}. */
        reader->omitted[omission_of(phase)] += *phases || *FIELD(event, NAME);
    } else if (!prof_parse_microseconds(FIELD(event, TIME), &time_ns)) {
        reader->omitted[UNTIMED]++;
    } else if (!(track = prof_names_find_track(reader->names, FIELD(event, PROCESS),
                                               is_async || phase == 'C' ? NULL
                                                                        : FIELD(event, THREAD)))) {
        reader->omitted[UNPLACED]++;
    } else if (phase == 'X') {
        add_complete(reader, event, track, time_ns);
    } else if (is_async || phase == 'B' || phase == 'E') {
        add_half(reader, event, track, time_ns, strchr("BbS", phase) ? BEGIN : END, is_async);
    } else if (phase == 'C') {
        FOR_EACH_ARGUMENT(key, value, event)
        add_count(reader, event, track, time_ns, key, value);
    } else {
        add_instant(reader, event, track, time_ns);
    }
}

static void end_slice(Reader *reader, GArray *open, gboolean is_async, gint64 end_ns)
{
    ProfSlice *slice = &g_array_index(open, ProfSlice, open->len - 1);
    slice->end_ns = end_ns;
    prof_builder_add_slice(reader->builder, is_async ? PROF_LANE_SPANS : PROF_LANE_BLOCKS, slice);
    g_free((char *)slice->name);
    g_array_set_size(open, open->len - 1);
}

/* Async slices of one id may overlap, so an end with a name looks for that, a little way down.
 * FALSE if it is not there. */
static gboolean raise_named(GArray *open, guint32 site)
{
    ProfSlice *slices = (ProfSlice *)open->data;
    for (guint i = open->len; site && i > 0 && open->len - i < MOST_SOUGHT; i--) {
        ProfSlice slice = slices[i - 1];
        if (slice.site == site) {
            memmove(&slices[i - 1], &slices[i], (open->len - i) * sizeof slice);
            slices[open->len - 1] = slice;
            return TRUE;
        }
    }
    return site == 0;
}

/* An end closes the latest begin of its thread or its key. */
static gboolean pair_halves(Reader *reader, GError **error)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(ProfSlice));
    ProfItem before = {0};
    for (const ProfItem *half;; before = *half) {
        half = prof_sorter_next(reader->halves);
        while (open->len > 0 &&
               (!half || half->track != before.track || half->first != before.first))
            end_slice(reader, open, before.track == 0, PROF_NEVER);
        if (!half)
            return prof_sorter_check(reader->halves, error);
        ProfSlice slice = {0, half->site, half->second, .order = half->third};
        memcpy(&slice.track, prof_item_data(half), sizeof slice.track);
        const char *name = (const char *)prof_item_data(half) + sizeof slice.track;
        if (half->kind == BEGIN) {
            slice.name = *name ? g_strdup(name) : NULL;
            g_array_append_val(open, slice);
        } else if (open->len > 0 && raise_named(open, half->site)) {
            end_slice(reader, open, half->track == 0, half->second);
        } else {
            (*(half->track ? &reader->n_stray_ends : &reader->omitted[STRAY_SPAN_ENDS]))++;
        }
    }
}

static char *dup_omissions(const Reader *reader, gboolean is_cut)
{
    static const char *const nouns[OMISSIONS] = {
        "flow event",    "sample",        "object event", "async step",
        "unknown event", "untimed event", "excess event", "unmatched async end"};
    GString *list = g_string_new(NULL);
    for (Omission omission = 0; omission < OMISSIONS; omission++)
        prof_list_omission(list, reader->omitted[omission], nouns[omission]);
    prof_list_omission(list, reader->n_stray_ends, "unmatched end");
    prof_list_omission(list, is_cut != FALSE, "half-written last event");
    if (prof_names_have_overflowed(reader->names))
        g_string_append_printf(list,
                               "%ssites for its later names, which are under “(other names)” "
                               "unless a table is by name",
                               list->len ? ", " : "");
    return g_string_free(list, FALSE);
}

static gboolean write_capture(Reader *reader, const char *name, gboolean is_cut,
                              const struct prof_file *file, const ProfProgress *progress,
                              GError **error)
{
    ProfRange range = prof_builder_get_range(reader->builder);
    range = range.from_ns <= range.to_ns ? range : (ProfRange){1, 1};
    gint64 shift_ns = MAX(1 - range.from_ns, 0);
    if (range.to_ns >= PROF_TIME_LIMIT_NS - shift_ns)
        return prof_fail(error, PROF_ERROR_FORMAT, "the times in %s are more than 70 years apart",
                         name);
    struct prof_process first = prof_names_get_first_process(reader->names);
    g_autofree char *omissions = dup_omissions(reader, is_cut);
    reader->origin.lead_ns = reader->has_origin ? MAX(range.from_ns, 0) : 0;
    g_autoptr(ProfWriter) writer = prof_writer_new(
        file, &(struct prof_info){range.from_ns + shift_ns, 0, first.id, .origin = reader->origin,
                                  .facts = {first.program, [PROF_FACT_LIBRARY] = "Chrome trace",
                                            [PROF_FACT_OMISSIONS] = omissions}});
    prof_names_write(reader->names, writer);
    prof_builder_set_amend(reader->builder, amend_count, reader->names);
    return prof_builder_write(reader->builder, writer, shift_ns, progress, error) &&
           prof_import_finish(writer, TRUE, error);
}

gboolean prof_is_chrome(const guint8 *bytes, gsize size)
{
    gsize at = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (at < size && g_ascii_isspace(bytes[at]))
        at++;
    return at < size && (bytes[at] == '[' || bytes[at] == '{');
}

gboolean prof_import_chrome(ProfInput *input, const struct prof_file *file,
                            const ProfProgress *writing, GError **error)
{
    g_autoptr(ProfBuilder) builder = prof_builder_new();
    g_autoptr(ProfNames) names = prof_names_new(builder);
    g_autoptr(ProfSorter) halves = prof_sorter_new(PROF_SORTER_BYTES);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GArray) habits = g_array_new(FALSE, TRUE, sizeof(Habit));
    Reader reader = {builder, names, halves, scratch, .habits = habits};
    gboolean is_cut;
    return prof_parse_events(input, take_event, &reader, &is_cut, error) &&
           pair_halves(&reader, error) &&
           write_capture(&reader, prof_input_get_name(input), is_cut, file, writing, error);
}
