#include "reader/open/tracing.h"

#include "base/words.h"
#include "format/control.h"
#include "reader/model/decoder.h"

#include <gio/gio.h>

enum {
    /* A large program's symbols take a while to read. */
    ANSWER_TIMEOUT_S = 120,
    MOST_EXAMPLES = 5,
};

static void free_function(gpointer data)
{
    ProfTracedFunction *function = data;
    g_free(function->pattern);
    g_free(function->module);
    g_free(function->name);
    g_free(function->refusal);
    g_free(function);
}

static void add_function(ProfTracing *tracing, char **fields)
{
    ProfTracedFunction function = {g_strconcat(fields[2], "@", fields[1], NULL),
                                   prof_printable(fields[1]), prof_printable(fields[3]),
                                   *fields[5] ? prof_printable(fields[5]) : NULL,
                                   strcmp(fields[0], "on") == 0};
    tracing->n_on += function.is_on;
    tracing->n_refused += function.refusal != NULL;
    g_ptr_array_add(tracing->functions, g_memdup2(&function, sizeof function));
}

G_GNUC_PRINTF(2, 3)
static void add_note(ProfTracing *tracing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(tracing->notes, prof_printable(note));
}

ProfTracing *prof_tracing_parse(const char *text)
{
    ProfTracing *tracing =
        g_memdup2(&(ProfTracing){g_ptr_array_new_with_free_func(free_function),
                                 g_ptr_array_new_null_terminated(0, g_free, TRUE),
                                 g_ptr_array_new_null_terminated(0, g_free, TRUE),
                                 .notes = g_ptr_array_new_with_free_func(g_free)},
                  sizeof *tracing);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    /* Several processes may say the same, and a pattern may match in only one of them. */
    g_autoptr(GHashTable) unsaid = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; *line; line++)
        g_hash_table_add(unsaid, *line);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        guint n = g_strv_length(fields);
        if (n < 2 || strcmp(fields[0], "matched") == 0 || !g_hash_table_remove(unsaid, *line))
            continue;
        if (n == 6)
            add_function(tracing, fields);
        else if (strcmp(fields[0], "module") == 0)
            g_ptr_array_add(tracing->modules, g_utf8_make_valid(fields[1], -1));
        else if (strcmp(fields[0], "rule") == 0)
            g_ptr_array_add(tracing->rules, g_utf8_make_valid(fields[1], -1));
        else if (strcmp(fields[0], "found") == 0)
            tracing->n_found = g_ascii_strtoull(fields[1], NULL, 10);
        else if (strcmp(fields[0], "closed") == 0 && n == 3)
            add_note(tracing, "cannot trace anything in %s: %s", fields[1], fields[2]);
        else if (strcmp(fields[0], "unmatched") == 0 &&
                 !g_hash_table_contains(unsaid, *line + strlen("un")))
            add_note(tracing,
                     "“%s” matches no function. One that is always inlined, or static in a "
                     "stripped file, has no symbol",
                     fields[1]);
        else if (strcmp(fields[0], "error") == 0)
            add_note(tracing, "%s", fields[1]);
    }
    return tracing;
}

void prof_tracing_free(ProfTracing *tracing)
{
    if (!tracing)
        return;
    g_ptr_array_unref(tracing->functions);
    g_ptr_array_unref(tracing->modules);
    g_ptr_array_unref(tracing->rules);
    g_ptr_array_unref(tracing->notes);
    g_free(tracing);
}

static char *describe_refusals(const ProfTracing *tracing, const char *refusal)
{
    GString *text = g_string_new("cannot trace ");
    guint n = 0;
    for (guint i = 0; i < tracing->functions->len; i++) {
        const ProfTracedFunction *function = tracing->functions->pdata[i];
        if (g_strcmp0(function->refusal, refusal) == 0 && n++ < MOST_EXAMPLES)
            g_string_append_printf(text, "%s%s", n > 1 ? ", " : "", function->name);
    }
    if (n > MOST_EXAMPLES)
        g_string_append_printf(text, " and %s more", prof_words_count(n - MOST_EXAMPLES).text);
    g_string_append_printf(text, ": %s", refusal);
    return g_string_free(text, FALSE);
}

GStrv prof_tracing_dup_complaints(const ProfTracing *tracing)
{
    g_autoptr(GStrvBuilder) complaints = g_strv_builder_new();
    g_autoptr(GHashTable) reasons = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tracing->notes->len; i++)
        g_strv_builder_add(complaints, tracing->notes->pdata[i]);
    for (guint i = 0; i < tracing->functions->len && g_hash_table_size(reasons) < 100; i++) {
        char *refusal = ((ProfTracedFunction *)tracing->functions->pdata[i])->refusal;
        g_autofree char *clause = refusal && g_hash_table_add(reasons, refusal)
                                      ? describe_refusals(tracing, refusal)
                                      : NULL;
        if (clause)
            g_strv_builder_add(complaints, clause);
    }
    return g_strv_builder_end(complaints);
}

ProfTracer *prof_tracer_new(const char *address, const char *token)
{
    return g_memdup2(&(ProfTracer){g_strdup(address), g_strdup(token)}, sizeof(ProfTracer));
}

void prof_tracer_free(ProfTracer *tracer)
{
    if (!tracer)
        return;
    g_free(tracer->address);
    g_free(tracer->token);
    g_free(tracer);
}

static gboolean receive(GIOStream *stream, void *bytes, gsize size, GCancellable *cancellable,
                        GError **error)
{
    gsize n_read;
    return g_input_stream_read_all(g_io_stream_get_input_stream(stream), bytes, size, &n_read,
                                   cancellable, error) &&
           (n_read == size || prof_fail(error, PROF_ERROR_CONNECTION,
                                        "the program has gone, or has too many viewers"));
}

/* The text is lent from the decoder. */
static const char *read_answer(GIOStream *stream, ProfDecoder *decoder, GCancellable *cancellable,
                               GError **error)
{
    guint8 head[PROF_PREAMBLE_BYTES + PROF_HEADER_BYTES];
    struct prof_header header;
    if (!receive(stream, head, sizeof head, cancellable, error))
        return NULL;
    gboolean is_answer =
        prof_header_read(head + PROF_PREAMBLE_BYTES, &header) && header.kind == PROF_PACKET_ANSWER;
    if (is_answer && !receive(stream, decoder->stored, header.stored_bytes, cancellable, error))
        return NULL;
    struct prof_bytes payload = is_answer ? prof_decoder_unpack(decoder, &header, decoder->stored)
                                          : (struct prof_bytes){.failed = true};
    const char *text = payload.failed ? NULL : prof_get_text(&payload, PROF_PAYLOAD_MAX_BYTES);
    if (payload.failed)
        prof_fail(error, PROF_ERROR_CONNECTION,
                  "the program gave no answer. It may have too many viewers");
    else if (!*text)
        prof_fail(error, PROF_ERROR_QUESTION,
                  "the program does not allow its functions to be traced. Start it with “prof "
                  "record --trace-live”. Tracing is not supported on Windows or arm64");
    return payload.failed || !*text ? NULL : text;
}

ProfTracing *prof_tracer_ask(const ProfTracer *tracer, const char *verb, const char *argument,
                             GCancellable *cancellable, GError **error)
{
    g_autofree char *request = g_strconcat(verb, "\t", argument, NULL);
    if (strlen(request) > PROF_REQUEST_MAX_BYTES) {
        prof_fail(error, PROF_ERROR_QUESTION, "the patterns are longer than 256 KiB");
        return NULL;
    }
    guint8 head[PROF_HELLO_BYTES + PROF_COMMAND_BYTES];
    prof_hello_write(head, tracer->token);
    prof_command_write(head + PROF_HELLO_BYTES,
                       (struct prof_command){PROF_COMMAND_REQUEST, 0, (guint32)strlen(request)});
    GOutputVector parts[] = {{head, sizeof head}, {request, strlen(request)}};

    g_autoptr(GSocketClient) client = g_object_new(G_TYPE_SOCKET_CLIENT, "enable-proxy", FALSE,
                                                   "timeout", ANSWER_TIMEOUT_S, NULL);
    g_autoptr(GIOStream) stream = (GIOStream *)g_socket_client_connect_to_host(
        client, tracer->address, 0, cancellable, error);
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    const char *text = stream && g_output_stream_writev_all(g_io_stream_get_output_stream(stream),
                                                            parts, 2, NULL, cancellable, error)
                           ? read_answer(stream, decoder, cancellable, error)
                           : NULL;
    return text ? prof_tracing_parse(text) : NULL;
}
