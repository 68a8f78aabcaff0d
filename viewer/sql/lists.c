/* The tables of threads and of sites, which the index has. */
#include "sql/table.h"

typedef struct {
    ProfSqlReading head;
    ProfSqlLimits ids;
    guint64 next; /* a place in the capture's list */
    gconstpointer row;
} Reading;

static void select_rows(ProfSqlReading *head, const ProfSqlConditions *conditions)
{
    Reading *reading = (Reading *)head;
    reading->ids = conditions->limits[PROF_SQL_KEY];
    reading->next = 0;
}

static gboolean next_thread(ProfSqlReading *head, GError **error G_GNUC_UNUSED)
{
    Reading *reading = (Reading *)head;
    ProfCapture *capture = head->table->schema->capture;
    PROF_CAPTURE_LOCKED(capture);
    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    guint64 place = reading->next++;
    const ProfTrack *track = reading->row =
        reading->ids.least == reading->ids.most
            ? (place == 0 ? prof_capture_find_track(capture, (guint32)reading->ids.least) : NULL)
        : place < tracks->len ? tracks->pdata[place]
                              : NULL;
    head->row_id = track ? track->id : 0;
    return track != NULL;
}

enum {
    THREAD_ID,
    THREAD_NAME,
    THREAD_PID,
    THREAD_OS_ID,
    THREAD_KIND,
};

static void get_of_thread(ProfSqlReading *head, guint column, ProfDatum *datum)
{
    const ProfTrack *track = ((Reading *)head)->row;
    ProfCapture *capture = head->table->schema->capture;
    PROF_CAPTURE_LOCKED(capture);
    if (column == THREAD_NAME)
        prof_datum_set_text(datum, "%s", track->name);
    else if (column == THREAD_KIND)
        datum->text = track->kind == PROF_TRACK_SHARED ? "shared" : prof_track_name_kind(track);
    else
        prof_datum_set_number(datum,
                              column == THREAD_ID ? track->id
                              : column == THREAD_PID
                                  ? prof_capture_get_process(capture, track->process).id
                                  : track->os_id,
                              PROF_STYLE_INTEGER);
}

static guint64 count_threads(const ProfSqlTable *table)
{
    return prof_capture_get_tracks(table->schema->capture)->len;
}

ProfSqlTable prof_sql_threads_new(void)
{
    static const ProfSqlReader reader = {sizeof(Reading), select_rows, next_thread,
                                         .get = get_of_thread};
    static const ProfSqlColumn columns[] = {
        [THREAD_ID] = {"id", "INTEGER", .role = PROF_SQL_KEY},
        [THREAD_NAME] = {"name", .type = "TEXT"},
        [THREAD_PID] = {"pid", .type = "INTEGER"},
        [THREAD_OS_ID] = {"os_id", .type = "INTEGER"},
        [THREAD_KIND] = {"kind", .type = "TEXT"},
    };
    return (ProfSqlTable){"threads", prof_sql_columns_new(columns, G_N_ELEMENTS(columns)), &reader,
                          .count = count_threads};
}

static gboolean next_site(ProfSqlReading *head, GError **error G_GNUC_UNUSED)
{
    Reading *reading = (Reading *)head;
    PROF_CAPTURE_LOCKED(head->table->schema->capture);
    const GPtrArray *sites = prof_capture_get_sites(head->table->schema->capture);
    gint64 id = MAX(MAX((gint64)reading->next, reading->ids.least), PROF_DESCRIPTOR_FIRST_SITE);
    for (; id < sites->len && id <= reading->ids.most; id++) {
        const ProfDescriptor *site = reading->row = sites->pdata[id];
        if (site && site->kind != PROF_KIND_MODULE) {
            reading->next = (guint64)(head->row_id = id) + 1;
            return TRUE;
        }
    }
    return FALSE;
}

enum {
    SITE_ID,
    SITE_NAME,
    SITE_FILE,
    SITE_LINE,
    SITE_FUNCTION,
    SITE_GROUP,
    SITE_IS_UNRELIABLE,
};

static void get_of_site(ProfSqlReading *head, guint column, ProfDatum *datum)
{
    const ProfDescriptor *site = ((Reading *)head)->row;
    datum->text = column == SITE_NAME       ? site->name
                  : column == SITE_FILE     ? site->file
                  : column == SITE_FUNCTION ? site->function
                  : column == SITE_GROUP    ? site->group
                                            : NULL;
    if (!datum->text)
        prof_datum_set_number(datum,
                              column == SITE_ID     ? site->id
                              : column == SITE_LINE ? site->line
                                                    : site->is_unreliable,
                              PROF_STYLE_INTEGER);
}

static guint64 count_sites(const ProfSqlTable *table)
{
    return prof_capture_get_sites(table->schema->capture)->len;
}

ProfSqlTable prof_sql_sites_new(void)
{
    static const ProfSqlReader reader = {sizeof(Reading), select_rows, next_site,
                                         .get = get_of_site};
    static const ProfSqlColumn columns[] = {
        [SITE_ID] = {"id", "INTEGER", .role = PROF_SQL_KEY},
        [SITE_NAME] = {"name", .type = "TEXT"},
        [SITE_FILE] = {"file", .type = "TEXT"},
        [SITE_LINE] = {"line", .type = "INTEGER"},
        [SITE_FUNCTION] = {"function", .type = "TEXT"},
        [SITE_GROUP] = {"group_name", .type = "TEXT"},
        [SITE_IS_UNRELIABLE] = {"unreliable", .type = "INTEGER"},
    };
    return (ProfSqlTable){"sites", prof_sql_columns_new(columns, G_N_ELEMENTS(columns)), &reader,
                          .count = count_sites};
}
