#include "reader/model/schema.h"

enum {
    MOST_NAME_BYTES = 48,
    SHOWN_BYTES = 60,
};

static char *dup_name(const char *word, const char *otherwise)
{
    char *name = g_ascii_strdown(word && *word ? word : otherwise, -1);
    name[strnlen(name, MOST_NAME_BYTES)] = '\0';
    return g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '_');
}

static void add_field(ProfSchema *schema, const char *word)
{
    g_auto(GStrv) parts = g_strsplit(word, ":", 4);
    const char *type = parts[1] ? parts[1] : "", *detail = parts[1] && parts[2] ? parts[2] : "";
    char *name = dup_name(parts[0], "field");
    while (prof_schema_find_field(schema, name) >= 0) {
        g_autofree char *taken = name;
        name = g_strconcat(taken, "_", NULL);
    }

    GStrv labels = strchr(detail, '|') ? g_strsplit(detail, "|", -1) : NULL;
    schema->fields[schema->n_fields++] = (ProfSchemaField){
        name,
        !labels &&
            g_strv_contains((const char *[]){"integer", "float", "duration", "id", NULL}, type),
        strcmp(detail, "bytes") == 0 ? PROF_UNIT_BYTES
        : strcmp(detail, "ns") == 0  ? PROF_UNIT_NANOSECONDS
                                     : PROF_UNIT_COUNT,
        labels,
    };
}

ProfSchema *prof_schema_new(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) words = g_strsplit(g_strstrip(valid), " ", -1);
    ProfSchema *schema = g_new0(ProfSchema, 1);
    schema->text = g_strdup(text);
    schema->kind = dup_name(words[0], "record");
    for (char **word = words; *word && *++word && schema->n_fields < PROF_FIELD_LIMIT;)
        if (**word)
            add_field(schema, *word);
    return schema;
}

void prof_schema_free(ProfSchema *schema)
{
    if (!schema)
        return;
    for (guint i = 0; i < schema->n_fields; i++) {
        g_free(schema->fields[i].name);
        g_strfreev(schema->fields[i].labels);
    }
    g_free(schema->kind);
    g_free(schema->text);
    g_free(schema);
}

int prof_schema_find_field(const ProfSchema *schema, const char *name)
{
    for (guint i = 0; i < schema->n_fields; i++)
        if (strcmp(schema->fields[i].name, name) == 0)
            return (int)i;
    return -1;
}

GStrv prof_schema_get_levels(const ProfSchema *schema)
{
    return schema && prof_schema_find_field(schema, "level") == 0 ? schema->fields[0].labels : NULL;
}

static void set_data(ProfDatum *datum, const struct prof_field *field)
{
    datum->field = field;
    g_autofree char *whole = prof_datum_dup_whole(datum);
    prof_datum_set_text(datum, "%.*s%s", SHOWN_BYTES, whole,
                        strlen(whole) > SHOWN_BYTES ? PROF_TEXT_CUT_MARK : "");
}

void prof_datum_set_field(ProfDatum *datum, const ProfSchemaField *spec,
                          const struct prof_field *field)
{
    if (field->type == PROF_FIELD_TEXT)
        prof_datum_set_recorded_text(datum, field->data);
    else if (prof_field_has_data(field->type))
        set_data(datum, field);
    else if (field->type == PROF_FIELD_FLOAT)
        prof_datum_set_number(datum, field->real, PROF_STYLE_DOUBLE);
    else if (field->type == PROF_FIELD_DURATION)
        prof_datum_set_number(datum, field->number, PROF_STYLE_DURATION);
    else if (spec->labels && (guint64)field->number < g_strv_length(spec->labels))
        datum->text = spec->labels[field->number];
    else
        prof_datum_set_number(datum, field->number,
                              spec->unit ? prof_style_of_unit(spec->unit) : PROF_STYLE_INTEGER);
}
