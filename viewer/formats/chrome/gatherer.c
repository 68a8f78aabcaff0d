#include "formats/chrome/gatherer.h"

#include "format/text.h"
#include "formats/chrome/times.h"
#include "formats/texts.h"

#include <xxhash.h>

enum {
    MOST_DEPTH = 8,
    MOST_NODES = 500000,
    MOST_SAMPLES = 2000000,
    MOST_TEXT_BYTES = 32 << 20,
};

/* What a value is, by the keys that lead to it. */
typedef enum {
    OTHER,
    TOP,
    ARGUMENTS,
    PROFILE,
    START,
    NODES,
    NODE,
    ID,
    PARENT,
    CHILDREN,
    CHILD,
    CALL,
    NAME,
    URL,
    LINE,
    COLUMN,
    FRAMES,
    FRAME,
    SAMPLES,
    SAMPLE,
    SAMPLE_TIME,
    SAMPLE_PROCESS,
    SAMPLE_THREAD,
    SAMPLE_NODE,
    DELTAS,
    DELTA,
    SAMPLE_LINES,
    SAMPLE_LINE,
    OWN_NODE,
    STACK,
    STACK_ENTRY,
    PLACES,
} Place;

/* With no key, it is for any key and any element. */
typedef struct {
    const char *key;
    Place to;
} Step;

#define STEPS(...) ((const Step[]){__VA_ARGS__, {NULL, OTHER}})

static const Step *const steps[PLACES] = {
    [TOP] =
        STEPS({"args", ARGUMENTS}, {"sf", OWN_NODE}, {"stack", STACK}, {"stackFrames", FRAMES},
              {"samples", SAMPLES}, {"nodes", NODES}, {"timeDeltas", DELTAS}, {"startTime", START}),
    [ARGUMENTS] = STEPS({"data", PROFILE}),
    [PROFILE] = STEPS({"cpuProfile", PROFILE}, {"samples", SAMPLES}, {"nodes", NODES},
                      {"timeDeltas", DELTAS}, {"lines", SAMPLE_LINES}, {"startTime", START}),
    [NODES] = STEPS({NULL, NODE}),
    [NODE] = STEPS({"id", ID}, {"parent", PARENT}, {"children", CHILDREN}, {"callFrame", CALL}),
    [CHILDREN] = STEPS({NULL, CHILD}),
    [CALL] =
        STEPS({"functionName", NAME}, {"url", URL}, {"lineNumber", LINE}, {"columnNumber", COLUMN}),
    [FRAMES] = STEPS({NULL, FRAME}),
    [FRAME] = STEPS({"name", NAME}, {"parent", PARENT}),
    [SAMPLES] = STEPS({NULL, SAMPLE}),
    [SAMPLE] = STEPS({"ts", SAMPLE_TIME}, {"pid", SAMPLE_PROCESS}, {"tid", SAMPLE_THREAD},
                     {"sf", SAMPLE_NODE}),
    [DELTAS] = STEPS({NULL, DELTA}),
    [SAMPLE_LINES] = STEPS({NULL, SAMPLE_LINE}),
    [STACK] = STEPS({NULL, STACK_ENTRY}),
};

struct ProfGatherer {
    ProfGathered gathered;
    ProfTexts *texts;
    Place places[MOST_DEPTH + 1]; /* of the lists and objects that are open, by depth */
    Place announced;              /* by the latest key */
    guint64 frame_id;             /* the latest key of "stackFrames" */
};

#define LAST(array, Type) g_array_index(array, Type, (array)->len - 1)

ProfGatherer *prof_gatherer_new(void)
{
    ProfGatherer *gatherer = g_new(ProfGatherer, 1);
    *gatherer = (ProfGatherer){.gathered = {g_array_new(FALSE, FALSE, sizeof(ProfStackNode)),
                                            g_array_new(FALSE, FALSE, sizeof(ProfStackChild)),
                                            g_array_new(FALSE, FALSE, sizeof(ProfListedSample)),
                                            g_array_new(FALSE, FALSE, sizeof(guint64)),
                                            g_array_new(FALSE, FALSE, sizeof(gint64)),
                                            .lines = g_array_new(FALSE, FALSE, sizeof(guint32))},
                               .texts = prof_texts_new()};
    return gatherer;
}

static void for_each_list(const ProfGathered *gathered, void (*func)(GArray *list))
{
    GArray *lists[] = {gathered->nodes,         gathered->children,  gathered->listed,
                       gathered->sampled_nodes, gathered->deltas_ns, gathered->lines};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        func(lists[i]);
}

void prof_gatherer_free(ProfGatherer *gatherer)
{
    if (!gatherer)
        return;
    for_each_list(&gatherer->gathered, g_array_unref);
    prof_texts_free(gatherer->texts);
    g_free(gatherer);
}

static void empty(GArray *list)
{
    if (list->len > 0)
        g_array_set_size(list, 0);
}

const ProfGathered *prof_gatherer_begin(ProfGatherer *gatherer)
{
    ProfGathered *gathered = &gatherer->gathered;
    for_each_list(gathered, empty);
    gathered->start_ns = PROF_NO_TIME;
    gathered->node = gathered->n_excess_samples = gathered->n_excess_nodes = 0;
    gatherer->announced = TOP;
    return gathered;
}

/* An element has no key. */
static Place follow(const ProfGatherer *gatherer, int depth, const char *key, gsize length)
{
    const Step *step = depth <= MOST_DEPTH ? steps[gatherer->places[depth]] : NULL;
    while (step && step->key &&
           !(key && strlen(step->key) == length && memcmp(step->key, key, length) == 0))
        step++;
    return step ? step->to : OTHER;
}

static guint64 id_of(const char *text, gsize length, guint64 seed)
{
    return length ? XXH3_64bits_withSeed(text, length, seed) | 1 : 0;
}

void prof_gatherer_take_key(ProfGatherer *gatherer, int depth, const char *text, gsize length)
{
    gatherer->announced = follow(gatherer, depth, text, length);
    if (gatherer->announced == FRAME)
        gatherer->frame_id = id_of(text, length, 0);
}

/* FALSE if there is no room. */
static gboolean add(GArray *list, gconstpointer element, guint most)
{
    return list->len < most && g_array_append_vals(list, element, 1);
}

static gboolean add_sample(ProfGathered *gathered, GArray *list, gconstpointer sample)
{
    gboolean is_added = add(list, sample, MOST_SAMPLES);
    gathered->n_excess_samples += !is_added;
    return is_added;
}

static gboolean add_node(ProfGathered *gathered, ProfStackNode node)
{
    gboolean is_added = add(gathered->nodes, &node, MOST_NODES);
    gathered->n_excess_nodes += !is_added;
    return is_added;
}

/* FALSE if what is inside it has nowhere to go. */
static gboolean begin_nested(ProfGatherer *gatherer, Place place)
{
    ProfGathered *gathered = &gatherer->gathered;
    if (place == NODE || place == FRAME)
        return add_node(gathered, (ProfStackNode){place == FRAME ? gatherer->frame_id : 0,
                                                  .name = "", .url = ""});
    return place != SAMPLE ||
           add_sample(gathered, gathered->listed, &(ProfListedSample){"", "", PROF_NO_TIME, 0});
}

static const char *keep(ProfGatherer *gatherer, const char *text)
{
    return prof_texts_count_bytes(gatherer->texts) < MOST_TEXT_BYTES
               ? prof_texts_keep(gatherer->texts, text)
               : "(other names)";
}

static gint64 time_of(const char *text)
{
    gint64 ns;
    return prof_parse_microseconds(text, &ns) ? ns : PROF_NO_TIME;
}

/* From 1, of a number that counts from `first`. 0 if it is none. */
static guint32 ordinal_of(const char *text, int first)
{
    gint64 number = g_ascii_strtoll(text, NULL, 10);
    return number >= first && number < G_MAXINT32 ? (guint32)(number - first + 1) : 0;
}

/* A stack is outermost first. An entry's id is of its whole path, so that stacks share nodes. */
static void add_stack_entry(ProfGatherer *gatherer, const char *name)
{
    ProfGathered *gathered = &gatherer->gathered;
    ProfStackNode node = {id_of(name, strlen(name) + 1, gathered->node), gathered->node,
                          keep(gatherer, name), .url = ""};
    add_node(gathered, node);
    gathered->node = node.id;
}

static void take_scalar(ProfGatherer *gatherer, Place place, const char *text)
{
    ProfGathered *gathered = &gatherer->gathered;
    guint64 id = id_of(text, strlen(text), 0);
    switch (place) {
    case START:
        gathered->start_ns = time_of(text);
        break;
    case ID:
        LAST(gathered->nodes, ProfStackNode).id = id;
        break;
    case PARENT:
        LAST(gathered->nodes, ProfStackNode).parent = id;
        break;
    case CHILD:
        add(gathered->children, &(ProfStackChild){id, gathered->nodes->len - 1}, MOST_NODES);
        break;
    case NAME:
        LAST(gathered->nodes, ProfStackNode).name = keep(gatherer, text);
        break;
    case URL:
        LAST(gathered->nodes, ProfStackNode).url = keep(gatherer, text);
        break;
    case LINE:
        LAST(gathered->nodes, ProfStackNode).line = ordinal_of(text, 0);
        break;
    case COLUMN:
        LAST(gathered->nodes, ProfStackNode).column = ordinal_of(text, 0);
        break;
    case SAMPLE:
        add_sample(gathered, gathered->sampled_nodes, &id);
        break;
    case SAMPLE_TIME:
        LAST(gathered->listed, ProfListedSample).time_ns = time_of(text);
        break;
    case SAMPLE_PROCESS:
        LAST(gathered->listed, ProfListedSample).process = keep(gatherer, text);
        break;
    case SAMPLE_THREAD:
        LAST(gathered->listed, ProfListedSample).thread = keep(gatherer, text);
        break;
    case SAMPLE_NODE:
        LAST(gathered->listed, ProfListedSample).node = id;
        break;
    case DELTA:
        add(gathered->deltas_ns, &(gint64){time_of(text)}, MOST_SAMPLES);
        break;
    case SAMPLE_LINE:
        add(gathered->lines, &(guint32){ordinal_of(text, 1)}, MOST_SAMPLES);
        break;
    case OWN_NODE:
        gathered->node = id;
        break;
    case STACK_ENTRY:
        add_stack_entry(gatherer, text);
        break;
    default:
        break;
    }
}

void prof_gatherer_take_value(ProfGatherer *gatherer, int depth, gboolean is_in_list,
                              const char *text, gsize length)
{
    Place place = is_in_list ? follow(gatherer, depth, NULL, 0) : gatherer->announced;
    if (!text && depth < MOST_DEPTH) {
        gatherer->places[depth + 1] = begin_nested(gatherer, place) ? place : OTHER;
    } else if (text && place != OTHER) {
        char copy[PROF_TEXT_MAX_BYTES + 1];
        prof_text_put(copy, prof_text_fit(text, length, PROF_TEXT_KEPT_BYTES));
        take_scalar(gatherer, place, copy);
    }
}
