/* Writers put their events in a list, in an envelope, on lines of their own or just one after
 * another, and stop or start again anywhere. So the punctuation between objects is passed over, and
 * each object is parsed alone. After anything else, the reading is *lost* until an object parses
 * and is an event, or an envelope. */
#include "formats/chrome/events.h"

#include "base/words.h"
#include "formats/chrome/flaws.h"
#include "formats/importer.h"

enum {
    MOST_REREADINGS = 8
};

typedef struct {
    ProfInput *input;
    ProfSamples *samples;
    ProfObject *object;
    gboolean has_envelope, has_list, has_event, has_object;
    gboolean is_after_list; /* so a key is the envelope's */
    guint64 n_system_events;

    gboolean is_lost, is_cut;
    gboolean has_lost_event; /* and not just something between events */
    guint64 n_lost_phases;   /* the "ph" keys that have gone by since */
    guint64 wasted_bytes;    /* that parses which failed have read */

    guint64 n_flawed_events, n_other_flaws;
    char *first_flaw;
} Finder;

static void clear_finder(Finder *finder)
{
    prof_object_free(finder->object);
    g_free(finder->first_flaw);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finder, clear_finder)

/* The flaw is at the last of the input's next `at` bytes. */
static void get_lost(Finder *finder, gsize at, const char *complaint, gboolean is_in_event)
{
    if (finder->is_lost)
        return;
    finder->is_lost = TRUE;
    finder->has_lost_event = is_in_event;
    if (finder->first_flaw)
        return;
    gsize size;
    const guint8 *bytes = prof_input_peek(finder->input, 1, &size);
    g_autofree char *cause = finder->is_cut ? g_strdup("the file ends inside it")
                                            : prof_explain_flaw(bytes, at, size, complaint);
    /* What breaks off is noticed only at the next event, which may be on a later line. */
    gsize place = at - (at > 0);
    while (bytes[at - (at > 0)] == '{' && place > 0 && g_ascii_isspace(bytes[place - 1]))
        place--;
    finder->first_flaw = g_strdup_printf("line %" G_GUINT64_FORMAT ": %s",
                                         prof_input_find_line(finder->input, place), cause);
}

static void count_lost(Finder *finder)
{
    if (!finder->is_lost)
        return;
    guint64 n_events = MAX(finder->n_lost_phases, finder->has_lost_event ? 1 : 0);
    finder->n_flawed_events += n_events;
    finder->n_other_flaws += n_events == 0;
    finder->n_lost_phases = 0;
    finder->is_lost = finder->is_cut = FALSE;
}

static gboolean is_punctuation(guint8 byte)
{
    /* Zeros are what a writer that died may leave, and the last three a byte order mark. */
    return g_ascii_isspace(byte) || !byte || strchr(",[]}\xef\xbb\xbf", byte);
}

/* Skips to where an object, or the rest of an envelope, may begin. FALSE at the input's end. */
static gboolean find_object(Finder *finder)
{
    for (;;) {
        gsize size;
        const guint8 *bytes = prof_input_peek(finder->input, PROF_INPUT_MOST_BYTES, &size);
        gsize end = size < PROF_INPUT_MOST_BYTES ? size : size - 3, at = 0;
        for (; at < end; at++) {
            guint8 byte = bytes[at];
            gboolean is_phase = byte == '"' && size - at >= 4 && !memcmp(bytes + at, "\"ph\"", 4);
            if (byte == '{' || (byte == '"' && finder->is_after_list && !is_phase)) {
                prof_input_skip(finder->input, at);
                finder->is_after_list = FALSE;
                return TRUE;
            }
            if (!is_punctuation(byte))
                get_lost(finder, at + 1, NULL, FALSE);
            finder->n_lost_phases += is_phase;
            finder->has_list |= byte == '[';
            if (byte != ',' && !g_ascii_isspace(byte))
                finder->is_after_list = byte == ']';
        }
        if (size == 0)
            return FALSE;
        prof_input_skip(finder->input, end);
    }
}

/* An object that breaks off takes the next events for its own values, so the search goes on from
 * just inside it. But going back so often that it outweighs the reading could take for ever. */
static void pass_flawed(Finder *finder)
{
    const ProfObject *object = finder->object;
    finder->wasted_bytes += object->size;
    gboolean goes_back =
        finder->wasted_bytes / MOST_REREADINGS <= prof_input_tell(finder->input) + object->size;
    gsize size = goes_back ? 1 : MAX(object->size, 2) - 1;
    finder->n_lost_phases +=
        object->n_phases + prof_count_phases(prof_input_peek(finder->input, 1, &(gsize){0}), size);
    prof_input_skip(finder->input, size);
}

/* Returns the event, if it is one. */
static const ProfEvent *take_object(Finder *finder, gboolean is_rest)
{
    const ProfObject *object = finder->object;
    gboolean has_phase = *object->event.fields[PROF_MEMBER_PHASE] != '\0',
             is_at_list = object->status == PROF_OBJECT_AT_LIST,
             is_whole = object->status == PROF_OBJECT_WHOLE && !(is_rest && has_phase);
    const ProfGathered *gathered = object->event.gathered;
    gboolean is_envelope = is_rest || is_at_list || !(finder->has_list || has_phase);
    if (is_envelope) {
        prof_samples_take_envelope(finder->samples, gathered);
        finder->n_system_events += object->n_system_events;
    }
    if (!is_whole && !is_at_list) {
        finder->is_cut |= object->status == PROF_OBJECT_CUT && !finder->is_lost;
        get_lost(finder, object->size, object->complaint,
                 !is_rest && (finder->has_list || finder->has_event));
        pass_flawed(finder);
        return NULL;
    }
    prof_input_skip(finder->input, object->size);
    gboolean has_stacks = is_envelope && gathered->nodes->len > 0 &&
                          gathered->sampled_nodes->len + gathered->listed->len > 0;
    finder->has_envelope |= is_at_list || has_stacks;
    finder->has_list |= is_at_list;
    finder->has_event |= has_phase;
    if (is_at_list || has_phase)
        count_lost(finder);
    /* Some writers end their list with {}. */
    if (is_at_list || is_rest || has_stacks || finder->is_lost || object->is_empty)
        return NULL;
    finder->has_object = TRUE;
    return &object->event;
}

static gboolean check_is_trace(const Finder *finder, GError **error)
{
    const char *name = prof_input_get_name(finder->input);
    if (finder->has_envelope || finder->has_event || finder->n_lost_phases > 0)
        return TRUE;
    if (finder->first_flaw && !(finder->is_cut && finder->has_list))
        return prof_fail(error, PROF_ERROR_FORMAT, "%s has no trace event that can be read (%s)",
                         name, finder->first_flaw);
    return (finder->has_list && !finder->has_object) ||
           prof_fail(error, PROF_ERROR_FORMAT,
                     "%s is JSON, but no trace: it has no “traceEvents” list, and no event with a "
                     "“ph”",
                     name);
}

static void list_omissions(Finder *finder, GString *list)
{
    gboolean is_half_written =
        finder->is_cut && finder->has_lost_event && finder->n_lost_phases <= 1;
    if (!is_half_written)
        count_lost(finder);
    guint64 n_events = finder->n_flawed_events, n_others = finder->n_other_flaws;
    if (n_events + n_others > 0)
        prof_list_add(list, "%s%s%s that cannot be parsed (%s%s)",
                      n_events ? prof_words_counted(n_events, "event").text : "",
                      n_events && n_others ? " and " : "",
                      n_others ? prof_words_counted(n_others, "other part").text : "",
                      n_events + n_others > 1 ? "the first on " : "", finder->first_flaw);
    prof_list_omission(list, is_half_written != FALSE, "half-written last event");
    prof_list_omission(list, finder->n_system_events, "system trace event");
}

gboolean prof_parse_events(ProfInput *input, ProfGatherer *gatherer, ProfSamples *samples,
                           ProfEventFunc *func, gpointer data, GString *omissions, GError **error)
{
    g_auto(Finder) finder = {input, samples, .object = prof_object_new()};
    while (find_object(&finder)) {
        gboolean is_rest = *prof_input_peek(input, 1, &(gsize){0}) != '{';
        prof_object_parse(finder.object, input, gatherer);
        if (finder.object->status == PROF_OBJECT_TOO_LONG)
            return prof_fail_on_limit(
                error, prof_input_get_name(input),
                "a text of more than " G_STRINGIFY(PROF_MOST_TEXT_MIB) " MiB");
        const ProfEvent *event = take_object(&finder, is_rest);
        if (event && !func(event, data, error))
            return FALSE;
    }
    if (!prof_input_check(input, error) || !check_is_trace(&finder, error))
        return FALSE;
    list_omissions(&finder, omissions);
    return TRUE;
}
