/* What a site says of its general records: the name of their kind, and their fields' names and
 * units. docs/format.md has the text that this is read from. */
#pragma once

#include "reader/model/datum.h"

typedef struct {
    char *name;
    gboolean is_number;
    enum prof_unit unit;
    GStrv labels; /* for the numbers from 0, or NULL */
} ProfSchemaField;

/* Names have only letters, digits and underscores. It never changes. */
typedef struct {
    char *text; /* as it was written */
    char *kind;
    guint n_fields;
    ProfSchemaField fields[PROF_FIELD_LIMIT];
} ProfSchema;

/* Any text will do: what is missing from it gets a name that is made up. */
ProfSchema *prof_schema_new(const char *text);
void prof_schema_free(ProfSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfSchema, prof_schema_free)

/* The number of the field that has the name, or -1. */
int prof_schema_find_field(const ProfSchema *schema, const char *name);

/* A kind has levels if its first field is `level` and has labels. These are those, or NULL. */
GStrv prof_schema_get_levels(const ProfSchema *schema);

/* The field is lent to the datum. */
void prof_datum_set_field(ProfDatum *datum, const ProfSchemaField *spec,
                          const struct prof_field *field);
