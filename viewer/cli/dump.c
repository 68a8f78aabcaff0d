#include "cli/scope.h"
#include "formats/json.h"

#include <stdio.h>

/* The first six are those of enum prof_kind. */
enum {
    FRAME = PROF_KIND_SECTION + 1,
    SWITCH,
    FIBER,
    STALL,
    ANY_KIND
};
static const char *const plurals[] = {"blocks", "events",   "values", "counters",
                                      "spans",  "sections", "frames", "switches",
                                      "fibers", "stalls",   NULL};
static const char *const singulars[] = {"block",   "event", "value",  "counter", "span",
                                        "section", "frame", "switch", "fiber",   "stall"};

static gboolean as_json;
static char *kind_word;
static int wanted_kind = ANY_KIND, element = PROF_ALL_ELEMENTS;

static const GOptionEntry options[] = {
    {"of", 0, 0, G_OPTION_ARG_STRING, &kind_word,
     "Only blocks, events, values, counters, spans, sections, frames, switches, fibers or stalls",
     "KIND"},
    {"index", 0, 0, G_OPTION_ARG_INT, &element, "Only this element of each array", "N"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a line of JSON for each", NULL},
    {0},
};

/* The innermost block around a record. */
typedef struct {
    guint32 descriptor; /* or PROF_NO_DESCRIPTOR */
    gint64 begin_ns;
} Parent;

/* One line of the output. */
typedef struct {
    ProfCapture *capture;
    const ProfRun *run;
    int kind;
    guint32 descriptor;
    const char *name; /* made at run time, or NULL */
    gint64 time_ns;
    const struct prof_block *block; /* one of these two is NULL */
    const struct prof_placed_point *point;
    const struct prof_issue *issue; /* or NULL */
    Parent parent;
} Line;

static const char *name_of(const Line *line, guint32 descriptor)
{
    return prof_capture_get_descriptor(line->capture, descriptor)->name;
}

static void add_value(yajl_gen json, const struct prof_point *point)
{
    ProfStyle style = prof_point_style(point, PROF_UNIT_COUNT);
    prof_json_text(json, "type", prof_point_type_name(point).text);
    if (point->key)
        prof_json_count(json, "variable", point->key);
    if (point->is_cut)
        prof_json_flag(json, "cut", TRUE);
    prof_json_key(json, "value");
    if (point->type == PROF_TYPE_TEXT) {
        g_autofree char *text = g_utf8_make_valid((const char *)point->data, -1);
        prof_json_key(json, text);
        return;
    }
    if (point->is_array)
        yajl_gen_array_open(json);
    for (guint i = 0; i < prof_point_count(point); i++)
        prof_json_number(json, prof_point_number(point, i), style);
    if (point->is_array)
        yajl_gen_array_close(json);
}

static void print_json(const Line *line, const char *name, const ProfTrack *track)
{
    yajl_gen json = prof_json_begin(stdout, FALSE);
    yajl_gen_map_open(json);
    prof_json_text(json, "kind", singulars[line->kind]);
    prof_json_text(json, "name", name);
    prof_json_text(json, "thread", track->name);
    prof_json_count(json, "pid", prof_capture_get_process(line->capture, track->process).id);
    prof_json_count(json, "os_id", track->os_id);
    prof_json_count(json, "track", track->id);
    prof_json_count(json, "time_ns", (guint64)line->time_ns);
    const struct prof_block *block = line->block;
    if (block)
        prof_json_count(json, "duration_ns", (guint64)(block->end_ns - block->begin_ns));
    if (block && line->kind == PROF_KIND_BLOCK) {
        prof_json_count(json, "self_ns", (guint64)block->self_ns);
        prof_json_count(json, "depth", block->lane == PROF_LANE_BLOCKS ? block->depth : 0);
    }
    const ProfTrack *issuer =
        line->issue ? prof_capture_get_track(line->capture, line->issue->track, FALSE) : NULL;
    if (line->issue)
        prof_json_count(json, "delay_ns", (guint64)line->issue->delay_ns);
    if (issuer)
        prof_json_text(json, "issued_on", issuer->name);
    if (block && line->kind == SWITCH && block->core > 0)
        prof_json_count(json, "core", (guint64)block->core - 1);
    guint32 section = block ? block->section : line->point->section;
    if (section && line->kind <= PROF_KIND_VALUE)
        prof_json_text(json, "section", name_of(line, section));
    if (!block)
        prof_json_count(json, "depth", line->point->depth);
    if (line->parent.descriptor != PROF_NO_DESCRIPTOR)
        prof_json_text(json, "block", name_of(line, line->parent.descriptor));
    if (line->parent.descriptor != PROF_NO_DESCRIPTOR &&
        line->parent.begin_ns >= line->run->cutoff_ns)
        prof_json_count(
            json, "block_time_ns",
            (guint64)(line->parent.begin_ns - prof_capture_get_origin_ns(line->capture)));
    if (!block && line->kind != PROF_KIND_EVENT)
        add_value(json, &line->point->point);
    yajl_gen_map_close(json);
    prof_json_finish(json);
    putchar('\n');
}

static void print_words(const Line *line, const char *name, const ProfTrack *track)
{
    const ProfDescriptor *site = prof_capture_get_descriptor(line->capture, line->descriptor);
    g_autofree char *what =
        line->block
            ? g_strdup(
                  prof_words_duration((double)(line->block->end_ns - line->block->begin_ns)).text)
        : line->kind == PROF_KIND_EVENT
            ? g_strdup("")
            : prof_point_dup_words(&line->point->point, site->unit, G_MAXUINT);
    g_autofree char *ids =
        g_strdup_printf("%" G_GUINT64_FORMAT "/%" G_GUINT64_FORMAT,
                        prof_capture_get_process(line->capture, track->process).id, track->os_id);
    gboolean has_parent = line->parent.descriptor != PROF_NO_DESCRIPTOR;
    g_autofree char *text = g_strdup_printf(
        "%16s  %-15s  %-12s  %-8s %s  %s%s%s", prof_words_moment(line->time_ns, 1000000000, 1).text,
        ids, track->name, singulars[line->kind], name, what,
        !has_parent ? ""
        : *what     ? "  in "
                    : "in ",
        has_parent ? name_of(line, line->parent.descriptor) : "");
    g_autofree char *printable = prof_printable(g_strchomp(text));
    puts(printable);
}

static void print_line(Line line)
{
    if (wanted_kind != ANY_KIND && line.kind != wanted_kind)
        return;
    const char *site_name = name_of(&line, line.descriptor);
    g_autofree char *name = g_utf8_make_valid(line.name && *line.name ? line.name : site_name, -1);
    const ProfTrack *track =
        prof_capture_get_track(line.capture, line.run->contents->track.id, FALSE);
    line.time_ns -= prof_capture_get_origin_ns(line.capture);
    if (track)
        (as_json ? print_json : print_words)(&line, name, track);
}

static int kind_of(const struct prof_block *block)
{
    static const int kinds[PROF_TIMED_LANES] = {
        [PROF_LANE_FRAMES] = FRAME,
        [PROF_LANE_SECTIONS] = PROF_KIND_SECTION,
        [PROF_LANE_SPANS] = PROF_KIND_SPAN,
        [PROF_LANE_CPU] = SWITCH,
    };
    return block->descriptor == PROF_DESCRIPTOR_STALL || block->descriptor == PROF_DESCRIPTOR_GAP
               ? STALL
           : block->descriptor == PROF_DESCRIPTOR_FIBER ? FIBER
                                                        : kinds[block->lane];
}

/* FALSE if the point has no such element. */
static gboolean keep_element(struct prof_point *point)
{
    if (!point->is_array || (guint)element >= prof_point_count(point))
        return FALSE;
    point->size_bytes = prof_type_size(point->type);
    point->data += (gsize)element * point->size_bytes;
    point->is_array = point->is_cut = false;
    return TRUE;
}

/* One for each of the run's finished blocks. */
static Parent *dup_parents(const ProfRun *run)
{
    Parent *parents = g_new(Parent, run->contents->n_blocks),
           around[PROF_RUN_MAX_DEPTH + 1] = {{PROF_NO_DESCRIPTOR, 0}};
    for (guint32 i = 0; i < run->contents->n_blocks; i++)
        parents[i] = around[0];
    ProfNesting nesting = {.run = run};
    for (const struct prof_block *block; (block = prof_nesting_next(&nesting));) {
        around[block->depth + 1] = (Parent){block->descriptor, block->begin_ns};
        if (!block->is_open)
            parents[block - run->contents->blocks] = around[block->depth];
    }
    return parents;
}

static void print_run(const ProfRun *run, gpointer data)
{
    ProfFilter *filter = data;
    ProfCapture *capture = filter->capture;
    g_autofree Parent *parents = dup_parents(run);
    gboolean takes_all = element == PROF_ALL_ELEMENTS;
    PROF_FOR_EACH_BLOCK(block, run)
        if (takes_all && prof_block_is_within(block, prof_run_limits(run, filter->scope->range)) &&
            prof_filter_has_block(filter, block))
            print_line((Line){capture, run, kind_of(block), block->descriptor, block->name,
                              block->begin_ns, block, NULL, prof_run_issue_of(run->contents, block),
                              parents[block - run->contents->blocks]});
    PROF_FOR_EACH_POINT(whole, run) {
        struct prof_placed_point placed = *whole;
        struct prof_point *point = &placed.point;
        gboolean is_named = point->kind == PROF_KIND_EVENT && point->type == PROF_TYPE_TEXT;
        if (prof_filter_has_point(filter, run, whole) && (takes_all || keep_element(point)))
            print_line((Line){capture,
                              run,
                              point->kind,
                              point->descriptor,
                              is_named ? (const char *)point->data : NULL,
                              point->time_ns,
                              NULL,
                              &placed,
                              NULL,
                              {placed.depth > 0 ? placed.block_descriptor : PROF_NO_DESCRIPTOR,
                               placed.block_begin_ns}});
    }
}

static int run(const ProfCommand *command, char **operands)
{
    if (kind_word && (wanted_kind = prof_choose(command, "--of", kind_word, plurals)) < 0)
        return PROF_EXIT_USAGE;
    if (element < PROF_ALL_ELEMENTS)
        return prof_say_usage(command, "--index counts from 0");
    if (!prof_check_scope_options(command))
        return PROF_EXIT_USAGE;
    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    g_auto(ProfScope) scope = PROF_WHOLE_SCOPE;
    if (!capture || !prof_resolve_scope(capture, &scope))
        return PROF_EXIT_FAILED;
    g_auto(ProfFilter) filter = prof_filter_new(capture, &scope);
    g_autoptr(GError) error = NULL;
    return prof_filter_scan(&filter, (ProfScan){.order = PROF_IN_FILE_ORDER}, print_run, &filter,
                            NULL, &error)
               ? PROF_EXIT_OK
               : prof_say_error(error);
}

const ProfCommand prof_dump_command = {
    .name = "dump",
    .operands = "FILE [--of KIND] [--match REGEX] [OPTION...]",
    .summary = "Print a line for each block, event, value and so on",
    .details = "On each thread, those of one kind are in the order in which they ended.",
    .options = {options, prof_range_options, prof_filter_options},
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
