#include "support/story.h"

#include "reader/write/writer.h"
#include "support/testing.h"

enum {
    START_NS = 1000000,
    LEAD_IN_NS = 3000, /* that is before the capture's beginning */
    DEEPEST = 6,
    SPAN_SLOTS = 3,
    PROCESS_ID = 100,
};

typedef struct {
    struct prof_track track;
    struct prof_open_block open[DEEPEST + 1];
    Thing *blocks[DEEPEST + 1], *section, *spans[SPAN_SLOTS];
    guint depth;
    gint64 now_ns, switched_ns, total;
} Teller;

static const char *const names[] = {"one", "Два", "three three"};

const char *story_site_name(guint32 descriptor)
{
    static const char *const all[] = {"site 0", "site 1", "site 2",  "site 3", "site 4",
                                      "menu",   "level",  "given",   "span",   "event",
                                      "number", "text",   "counter", "log"};
    return descriptor == PROF_DESCRIPTOR_STALL       ? "profiler stall"
           : descriptor < PROF_DESCRIPTOR_FIRST_SITE ? ""
                                                     : all[descriptor - PROF_DESCRIPTOR_FIRST_SITE];
}

static const char *group_of(guint32 descriptor)
{
    return descriptor >= PROF_DESCRIPTOR_FIRST_SITE && descriptor < STORY_FIRST_SECTION
               ? (descriptor % 2   ? "odd"
                  : descriptor % 4 ? "even"
                                   : "")
               : "";
}

static int draw(Story *story, int n)
{
    return g_rand_int_range(story->random, 0, n);
}

static Thing *add(Story *story, const Teller *teller, ProfLane lane, guint32 descriptor,
                  gint64 begin_ns, gint64 end_ns)
{
    Thing thing = {teller->track.id,
                   descriptor,
                   lane == PROF_LANE_SECTIONS ? 0 : teller->track.section,
                   lane,
                   .begin_ns = begin_ns,
                   .end_ns = end_ns,
                   .is_open = end_ns == 0,
                   .self_ns = end_ns - begin_ns};
    g_ptr_array_add(story->things, g_memdup2(&thing, sizeof thing));
    return story->things->pdata[story->things->len - 1];
}

static void finish(Thing *thing, gint64 end_ns)
{
    thing->end_ns = end_ns;
    thing->is_open = FALSE;
    thing->self_ns += end_ns;
    if (thing->parent)
        ((Thing *)thing->parent)->self_ns -= end_ns - thing->begin_ns;
}

static void begin_or_end(Story *story, Teller *teller, struct prof_run_writer *run)
{
    gboolean is_in_stall =
        teller->depth > 0 && teller->blocks[teller->depth - 1]->descriptor == PROF_DESCRIPTOR_STALL;
    /* The outermost blocks are long, so that they span many runs. */
    if (is_in_stall || teller->depth == DEEPEST ||
        (teller->depth > 0 && draw(story, teller->depth == 1 ? 40 : 2) == 0)) {
        finish(teller->blocks[--teller->depth], teller->now_ns);
        prof_run_end(run, teller->now_ns);
        return;
    }
    guint32 site = draw(story, 100)
                       ? PROF_DESCRIPTOR_FIRST_SITE + (guint32)draw(story, STORY_BLOCK_SITES)
                       : PROF_DESCRIPTOR_STALL;
    Thing *block = add(story, teller, PROF_LANE_BLOCKS, site, teller->now_ns, 0);
    block->name = site == PROF_DESCRIPTOR_STALL || draw(story, 8) ? NULL : names[draw(story, 3)];
    block->parent = teller->depth > 0 ? teller->blocks[teller->depth - 1] : NULL;
    block->depth = teller->depth;
    teller->blocks[teller->depth++] = block;
    prof_run_begin(run, site, block->name, teller->now_ns);
}

static void add_point(Story *story, Teller *teller, struct prof_run_writer *run)
{
    guint32 site = STORY_EVENT + (guint32)draw(story, teller->track.id == STORY_MAIN ? 4 : 3);
    Thing *thing = add(story, teller, site == STORY_EVENT ? PROF_LANE_POINTS : PROF_LANE_SERIES,
                       site, teller->now_ns, teller->now_ns);
    thing->parent = teller->depth > 0 ? teller->blocks[teller->depth - 1] : NULL;
    thing->number =
        site == STORY_COUNTER ? teller->total += draw(story, 9) - 3 : draw(story, 2000) - 1000;
    thing->name = site == STORY_TEXT || (site == STORY_EVENT && draw(story, 2))
                      ? names[draw(story, 3)]
                      : NULL;
    struct prof_point point = {teller->now_ns, .descriptor = site, .data = (const guint8 *)"",
                               .kind = site == STORY_EVENT     ? PROF_KIND_EVENT
                                       : site == STORY_COUNTER ? PROF_KIND_COUNTER
                                                               : PROF_KIND_VALUE};
    gint64 number = GINT64_TO_LE(thing->number);
    if (thing->name || site != STORY_EVENT) {
        point.type = thing->name ? PROF_TYPE_TEXT : PROF_TYPE_INT64;
        point.data = thing->name ? (const guint8 *)thing->name : (const guint8 *)&number;
        point.size_bytes = thing->name ? (guint32)strlen(thing->name) : sizeof number;
    }
    prof_run_point(run, &point);
}

static void add_message(Story *story, Teller *teller, struct prof_run_writer *run)
{
    Thing *thing =
        add(story, teller, PROF_LANE_MARKS, STORY_MESSAGE, teller->now_ns, teller->now_ns);
    thing->parent = teller->depth > 0 ? teller->blocks[teller->depth - 1] : NULL;
    thing->number = draw(story, 4);
    thing->name = names[draw(story, 3)];
    prof_run_general(run, &(struct prof_general){teller->now_ns, STORY_MESSAGE, .n_fields = 2},
                     (struct prof_field[]){{PROF_FIELD_INTEGER, .number = thing->number},
                                           {PROF_FIELD_TEXT, .data = thing->name,
                                            .size_bytes = strlen(thing->name)}});
}

static void write_interval(struct prof_run_writer *run, const Thing *thing)
{
    prof_run_interval(run, &(struct prof_interval){(enum prof_lane)thing->lane, thing->descriptor,
                                                   thing->depth, 0, thing->is_open, thing->begin_ns,
                                                   thing->end_ns, thing->name});
}

static void change_section(Story *story, Teller *teller, struct prof_run_writer *run)
{
    if (teller->section)
        finish(teller->section, teller->now_ns);
    teller->track.section = draw(story, 3) ? STORY_FIRST_SECTION + (guint32)draw(story, 2) : 0;
    teller->section = teller->track.section ? add(story, teller, PROF_LANE_SECTIONS,
                                                  teller->track.section, teller->now_ns, 0)
                                            : NULL;
    prof_run_section(run, teller->track.section, teller->now_ns);
}

static void add_thread_record(Story *story, Teller *teller, struct prof_run_writer *run)
{
    int kind = draw(story, 100);
    gint64 written_ns = run->now_ns;
    if (kind >= 92 && kind < 95) {
        /* Intervals take no time, and are written a while after they end. */
        teller->now_ns = written_ns;
        gint64 ago_ns = draw(story, 300), end_ns = MAX(written_ns - ago_ns, teller->switched_ns);
        write_interval(run, kind == 92 ? add(story, teller, PROF_LANE_GIVEN, STORY_GIVEN,
                                             end_ns - draw(story, 3000), end_ns)
                                       : add(story, teller, PROF_LANE_CPU,
                                             PROF_DESCRIPTOR_RUNNING + (guint32)draw(story, 3),
                                             teller->switched_ns, end_ns));
        teller->switched_ns = kind == 92 ? teller->switched_ns : end_ns;
    } else if (kind < 80) {
        begin_or_end(story, teller, run);
    } else if (kind == 96) {
        add_message(story, teller, run);
    } else if (kind == 95) {
        change_section(story, teller, run);
    } else if (kind > 97 && teller->track.id == STORY_MAIN) {
        gint64 before_ns = run->state->track.frame_begin_ns;
        if (before_ns)
            add(story, teller, PROF_LANE_FRAMES, PROF_DESCRIPTOR_FRAME, before_ns, teller->now_ns);
        prof_run_frame(run, !before_ns, teller->now_ns);
    } else {
        add_point(story, teller, run);
    }
}

static void add_span_record(Story *story, Teller *teller, struct prof_run_writer *run)
{
    guint slot = (guint)draw(story, SPAN_SLOTS);
    Thing *span = g_steal_pointer(&teller->spans[slot]);
    teller->now_ns += draw(story, 4000);
    if (span) {
        finish(span, teller->now_ns);
    } else {
        span = teller->spans[slot] =
            add(story, teller, PROF_LANE_SPANS, STORY_SPAN, teller->now_ns, 0);
        span->depth = slot;
        span->name = names[draw(story, 3)];
    }
    prof_run_put(run, PROF_CODE_NOTHING, teller->now_ns);
    write_interval(run, span);
}

/* The track that is furthest behind goes on, so the file is roughly in order of time. */
static guint add_run(Story *story, Teller *tellers, ProfWriter *writer, gboolean ends_worker)
{
    Teller *teller = &tellers[ends_worker ? STORY_ENDED_WORKER : STORY_MAIN];
    for (guint32 id = STORY_MAIN; id <= STORY_SHARED && !ends_worker; id++)
        teller =
            !tellers[id].track.ended && tellers[id].now_ns < teller->now_ns ? &tellers[id] : teller;
    prof_writer_begin_run(writer, &teller->track, teller->open, teller->depth);
    guint n = (guint)draw(story, teller->track.kind == PROF_TRACK_SHARED ? 3
                                 : draw(story, 4)                        ? 30
                                                                         : 600);
    struct prof_run_writer *run = prof_writer_get_run(writer);
    for (guint i = 0; i < n; i++) {
        teller->now_ns += draw(story, 5) == 0     ? 0
                          : draw(story, 300) == 0 ? draw(story, 20000)
                                                  : draw(story, 100);
        (teller->track.kind == PROF_TRACK_SHARED ? add_span_record
                                                 : add_thread_record)(story, teller, run);
    }
    const struct prof_track_writer *state = run->state;
    prof_writer_end_run(writer, ends_worker);
    teller->track = state->track;
    for (guint i = 0; i < teller->depth; i++) {
        teller->open[i] = state->open[i];
        teller->open[i].name = teller->blocks[i]->name;
    }
    /* So that there are many packets, with runs of one track and of several. */
    if (draw(story, 2))
        prof_writer_get_packer(writer);
    return n;
}

static void define_sites(ProfWriter *writer)
{
    for (guint32 id = PROF_DESCRIPTOR_FIRST_SITE; id < STORY_SITES_END; id++) {
        static const guint8 kinds[] = {PROF_KIND_SECTION, PROF_KIND_SECTION, PROF_KIND_BLOCK,
                                       PROF_KIND_SPAN,    PROF_KIND_EVENT,   PROF_KIND_VALUE,
                                       PROF_KIND_VALUE,   PROF_KIND_COUNTER, PROF_KIND_GENERAL};
        prof_writer_define(
            writer,
            &(struct prof_descriptor){
                id, id, story_site_name(id), "tell", "story.c", group_of(id), 0,
                id < STORY_FIRST_SECTION ? PROF_KIND_BLOCK : kinds[id - STORY_FIRST_SECTION],
                .status = PROF_ON,
                .schema = id == STORY_MESSAGE ? "message level:integer:a|b|c|d text:text" : NULL});
    }
}

static void close_story(Story *story, const Teller *tellers)
{
    for (guint32 id = STORY_MAIN; id <= STORY_SHARED; id++)
        story->end_ns = MAX(story->end_ns, tellers[id].track.now_ns);
    for (guint32 id = STORY_MAIN; id <= STORY_SHARED; id++) {
        gboolean has_tail = !tellers[id].track.ended &&
                            (tellers[id].depth > 0 || tellers[id].section || id == STORY_SHARED);
        story->lives[id] =
            (ProfRange){story->begin_ns, has_tail ? story->end_ns : tellers[id].track.now_ns};
    }
    for (guint i = story->things->len; i > 0; i--) {
        Thing *thing = story->things->pdata[i - 1];
        thing->end_ns = thing->is_open ? story->lives[thing->track].to_ns : thing->end_ns;
    }
}

Story *story_new(guint32 seed, guint n_records)
{
    static const char *const track_names[] = {NULL, "main", "worker 1", "worker 2", ""};
    Story *story = g_new(Story, 1);
    *story = (Story){g_ptr_array_new_with_free_func(g_free), START_NS + LEAD_IN_NS,
                     .random = g_rand_new_with_seed(seed)};
    Teller tellers[STORY_SHARED + 1];
    for (guint32 id = STORY_MAIN; id <= STORY_SHARED; id++)
        tellers[id] = (Teller){{id, id == STORY_SHARED ? PROF_TRACK_SHARED : PROF_TRACK_THREAD,
                                .os_id = id == STORY_SHARED ? 0 : PROCESS_ID + id - 1,
                                .name = track_names[id], .now_ns = START_NS},
                               .now_ns = START_NS,
                               .switched_ns = START_NS};

    struct prof_file file;
    prof_file_remove("story.prof");
    assert_int_equal(prof_file_open(&file, "story.prof", PROF_FILE_CREATE), 0);
    g_autoptr(ProfWriter) writer =
        prof_writer_new(&file, &(struct prof_info){story->begin_ns, story->begin_ns, PROCESS_ID,
                                                   .facts = {"story"}});
    define_sites(writer);
    for (guint n = 0; n < n_records;)
        n += add_run(story, tellers, writer,
                     n > n_records * 3 / 4 && !tellers[STORY_ENDED_WORKER].track.ended);
    prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), false));
    assert_int_equal(prof_writer_finish(writer, &(guint64){0}), 0);
    prof_file_close(&file);

    close_story(story, tellers);
    /* Every other one is answered from an index that was kept. */
    prof_capture_unref(load_capture_caching("story.prof", seed % 2 ? 0 : G_MAXUINT64));
    story->capture = load_capture_caching("story.prof", seed % 2 ? 0 : G_MAXUINT64);
    assert_true(prof_capture_is_complete(story->capture));
    return story;
}

void story_free(Story *story)
{
    g_ptr_array_unref(story->things);
    prof_capture_unref(story->capture);
    g_rand_free(story->random);
    g_free(story);
}

ProfRange story_draw_range(Story *story)
{
    const Thing *first = story->things->pdata[draw(story, (int)story->things->len)];
    gint64 edge_ns = draw(story, 2) ? first->begin_ns : first->end_ns;
    gint64 from_ns = MAX(edge_ns, story->begin_ns),
           to_ns = from_ns + ((gint64)1 << draw(story, 22));
    /* On to the next moment that something ends at. */
    gint64 next_ns = story->end_ns;
    FOR_EACH_THING(thing, story)
        next_ns = thing->end_ns >= to_ns ? MIN(next_ns, thing->end_ns) : next_ns;
    return (ProfRange){draw(story, 10) ? from_ns - (draw(story, 4) == 0) : 0,
                       draw(story, 4) ? next_ns : to_ns};
}

void drawn_clear(Drawn *drawn)
{
    prof_scope_clear(&drawn->scope);
}

Drawn story_draw_scope(Story *story, gboolean with_least_duration)
{
    static const char *const texts[] = {"site 1", "E 3", "дВа", "three", "e"};
    Drawn drawn = {{.range = draw(story, 5) ? story_draw_range(story) : PROF_ALL_TIME},
                   .text = NULL};
    if (draw(story, 3) == 0) {
        drawn.scope.tracks = g_hash_table_new(NULL, NULL);
        for (int i = 0; i < 2; i++)
            g_hash_table_add(drawn.scope.tracks, GINT_TO_POINTER(STORY_MAIN + draw(story, 3)));
    }
    drawn.scope.section =
        draw(story, 4) ? NULL
                       : g_strdup(story_site_name(STORY_FIRST_SECTION + (guint32)draw(story, 2)));
    drawn.scope.groups = draw(story, 4) ? NULL : g_strsplit("o*", ";", -1);
    if (draw(story, 3) == 0) {
        drawn.text = texts[draw(story, G_N_ELEMENTS(texts))];
        drawn.least_ns = with_least_duration && draw(story, 2) ? draw(story, 300) : 0;
        drawn.scope.matcher =
            prof_matcher_new(story->capture, drawn.text, draw(story, 2), drawn.least_ns, NULL);
    }
    return drawn;
}

gboolean thing_is_whole(const Story *story, const Thing *thing, ProfRange range)
{
    return !thing->is_open && thing->begin_ns >= MAX(range.from_ns, story->begin_ns) &&
           thing->end_ns <= range.to_ns;
}

gboolean thing_has_text(const Thing *thing, const char *text)
{
    g_autofree char *both = g_strjoin("\n", story_site_name(thing->descriptor), thing->name, NULL);
    g_autofree char *folded = g_utf8_casefold(both, -1), *wanted = g_utf8_casefold(text, -1);
    return strstr(folded, wanted) != NULL;
}

gboolean thing_is_on_tracks(const Thing *thing, const ProfScope *scope)
{
    return !scope->tracks || g_hash_table_contains(scope->tracks, GUINT_TO_POINTER(thing->track));
}

gboolean thing_is_of_sites(const Thing *thing, const ProfScope *scope)
{
    guint32 section = thing->lane == PROF_LANE_SECTIONS ? thing->descriptor : thing->section;
    return (!scope->groups || strcmp(group_of(thing->descriptor), "even") != 0) &&
           (!scope->section || (section && strcmp(story_site_name(section), scope->section) == 0));
}

gboolean thing_is_chosen(const Thing *thing, const Drawn *drawn)
{
    gboolean is_of_no_thread =
        thing->descriptor == STORY_SPAN || thing->descriptor == STORY_COUNTER;
    return (is_of_no_thread || (thing_is_on_tracks(thing, &drawn->scope) &&
                                thing_is_of_sites(thing, &drawn->scope))) &&
           (!drawn->text || (thing->end_ns - thing->begin_ns >= drawn->least_ns &&
                             thing_has_text(thing, drawn->text)));
}

gint64 thing_part_ns(const Story *story, const Thing *thing, ProfRange range)
{
    return MAX(MIN(thing->end_ns, range.to_ns) -
                   MAX(thing->begin_ns, MAX(range.from_ns, story->begin_ns)),
               0);
}
