#include "formats/chrome/arguments.h"

#include <errno.h>

enum {
    MOST_PER_EVENT = 64
};

ProfChromeArguments prof_chrome_arguments_new(ProfBuilder *builder, ProfNames *names)
{
    return (ProfChromeArguments){builder, names, g_byte_array_new(), g_string_new(NULL), 0};
}

void prof_chrome_arguments_clear(ProfChromeArguments *arguments)
{
    g_byte_array_unref(arguments->list);
    g_string_free(arguments->name, TRUE);
}

typedef struct {
    struct prof_point point;
    union {
        gint64 whole;
        guint64 large;
        double real;
        guint8 flag;
    };
} Value;

static void set_number(Value *value, const char *text)
{
    char *end;
    errno = 0;
    if (*text == '-')
        value->whole = g_ascii_strtoll(text, &end, 10);
    else
        value->large = g_ascii_strtoull(text, &end, 10);
    value->point.type = *end || errno                      ? PROF_TYPE_DOUBLE
                        : *text != '-' && value->whole < 0 ? PROF_TYPE_UINT64
                                                           : PROF_TYPE_INT64;
    if (value->point.type == PROF_TYPE_DOUBLE)
        value->real = g_ascii_strtod(text, NULL);
}

/* FALSE if there are too many names. */
static gboolean make_value(ProfChromeArguments *arguments, const char *name, const char *group,
                           const char *text, Value *value)
{
    const char *own_name;
    guint32 site = prof_names_find_site(arguments->names, PROF_KIND_VALUE, name, group, &own_name);
    value->point = (struct prof_point){
        .data = (const guint8 *)&value->whole, .descriptor = site, .kind = PROF_KIND_VALUE};
    int type = text[-1] & ~PROF_JSON_NESTED;
    if (type == PROF_JSON_NUMBER) {
        set_number(value, text);
    } else if (type == PROF_JSON_BOOL) {
        value->point.type = PROF_TYPE_BOOL;
        value->flag = *text == 't';
    } else {
        text = prof_texts_escape(prof_builder_get_texts(arguments->builder), text);
        value->point.type = PROF_TYPE_TEXT;
        value->point.data = (const guint8 *)text;
    }
    value->point.size_bytes = value->point.type == PROF_TYPE_TEXT
                                  ? (guint32)strlen(text)
                                  : prof_type_size(value->point.type);
    return !own_name;
}

/* With no `prefix`, they go into the list. */
static void take_all(ProfChromeArguments *arguments, const ProfEvent *event, const char *prefix,
                     guint32 track, gint64 time_ns)
{
    const char *echoes = event->fields[PROF_MEMBER_ECHOES];
    guint64 n_own = event->n_arguments -
                    (*echoes ? MIN(g_ascii_strtoull(echoes, NULL, 10), event->n_arguments) : 0);
    guint64 n_outer = 0, n_taken = 0;
    arguments->n_left_out += n_own == event->n_arguments ? event->n_left_out : 0;
    PROF_FOR_EACH_ARGUMENT(key, text, event) {
        int type = text[-1] & ~PROF_JSON_NESTED;
        if ((n_outer += type == text[-1]) > n_own)
            break;
        /* An export says that for people, beside the key which says it here. */
        gboolean says_cut = *event->fields[PROF_MEMBER_CUT] && strcmp(key, "cut") == 0;
        if (type == PROF_JSON_NULL || type == PROF_JSON_NESTING || says_cut)
            continue;
        if (prefix)
            g_string_append(g_string_append_c(g_string_assign(arguments->name, prefix), '.'), key);
        Value value;
        gboolean is_taken =
            n_taken++ < MOST_PER_EVENT &&
            make_value(arguments, prefix ? arguments->name->str : key, "", text, &value) &&
            (prefix || prof_append_argument(arguments->list, &value.point));
        arguments->n_left_out += !is_taken;
        value.point.time_ns = time_ns;
        if (is_taken && prefix)
            prof_builder_add_point(arguments->builder, track, &value.point);
    }
}

void prof_chrome_arguments_attach(ProfChromeArguments *arguments, const ProfEvent *event,
                                  ProfForeignSlice *slice)
{
    if (event->n_arguments == 0)
        return;
    g_byte_array_set_size(arguments->list, 0);
    take_all(arguments, event, NULL, 0, 0);
    slice->arguments = arguments->list->data;
    slice->argument_bytes = arguments->list->len;
}

void prof_chrome_arguments_record(ProfChromeArguments *arguments, const ProfEvent *event,
                                  const char *prefix, guint32 track, gint64 time_ns)
{
    take_all(arguments, event, prefix, track, time_ns);
}

void prof_chrome_arguments_restore(ProfChromeArguments *arguments, const ProfEvent *event,
                                   const char *group, guint32 track, gint64 time_ns)
{
    const char *text =
        event->argument_bytes ? event->arguments + strlen(event->arguments) + 2 : NULL;
    Value value;
    if (!text || !make_value(arguments, event->fields[PROF_MEMBER_NAME], group, text, &value)) {
        arguments->n_left_out++;
        return;
    }
    value.point.time_ns = time_ns;
    value.point.key = g_ascii_strtoull(event->fields[PROF_MEMBER_ID], NULL, 16);
    prof_builder_add_point(arguments->builder, track, &value.point);
}
