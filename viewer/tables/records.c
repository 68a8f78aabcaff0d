#include "tables/records.h"

#include "reader/query/cursor.h"

#include <pthread.h>

enum {
    /* Of all rows, where those are asked for. */
    MOST_MIB = 1024,
    MAIN_WIDTH = 24,
    THREAD_WIDTH = 16,
};

typedef struct {
    long double number;
    guint32 text_offset; /* from the row, or 0 */
    guint8 has_number, style;
} Cell;

/* Its texts follow its cells. */
typedef struct {
    ProfRecordRow head;
    guint64 order; /* in which it was read */
    Cell cells[];
} Row;

typedef struct {
    ProfReport *report;
    const ProfQuestion *question;
    const ProfField *fields[PROF_SHEET_MOST_COLUMNS];
    guint n_fields;
    char *filter; /* case-folded, or NULL */
    GByteArray *scratch;
    guint64 n_read, n_wanted, size_bytes;
    gint64 last_ns; /* of those that can still be among the first */
} Work;

static void get_cell(const ProfRow *row, gsize field, ProfDatum *datum)
{
    const Cell *cell = &((const Row *)row)->cells[field];
    if (cell->has_number)
        prof_datum_set_number(datum, cell->number, cell->style);
    else if (cell->text_offset)
        datum->text = (const char *)row + cell->text_offset;
}

/* GLib has a lock of its own for this, which the thread sanitizer cannot see. */
static const char *intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const char *kept = g_intern_string(text);
    pthread_mutex_unlock(&lock);
    return kept;
}

static void add_column(Work *work, const ProfField *field, gboolean is_shown, gboolean is_optional)
{
    /* A sheet may outlast its report. */
    PROF_SHEET_ADD(&work->report->sheet,
                   {is_shown ? intern(field->title) : NULL, intern(field->key), get_cell,
                    work->n_fields, .is_figure = field->holds != PROF_HOLDS_TEXT,
                    .is_optional = is_optional, .is_rising = field == &prof_field_time});
    work->fields[work->n_fields++] = field;
}

/* Its name is what a row is about or, where the kind hides that, the last of its own texts. */
static void add_columns(Work *work, const ProfKind *kind)
{
    ProfSheet *sheet = &work->report->sheet;
    add_column(work, &prof_field_time, TRUE, FALSE);
    add_column(work, &prof_field_thread, work->question->table->takes & PROF_TAKES_THREADS, FALSE);
    sheet->columns[sheet->n_columns - 1].width = THREAD_WIDTH;
    sheet->main_column = sheet->n_columns;
    add_column(work, &prof_field_name, !kind->hides_name, FALSE);
    for (const ProfField *const *field = kind->fields; *field; field++) {
        if (kind->hides_name && (*field)->source && (*field)->holds == PROF_HOLDS_TEXT)
            sheet->main_column = sheet->n_columns;
        if ((*field)->holds != PROF_HOLDS_ID)
            add_column(work, *field, TRUE, !(*field)->is_summary);
    }
    sheet->columns[sheet->main_column].width = MAIN_WIDTH;
    prof_sheet_add_location(sheet);
}

static guint8 level_of(const ProfRecord *record)
{
    return record->general && record->general->n_fields > 0 ? (guint8)record->fields[0].number : 0;
}

/* It is lent until the next. */
static Row *make_row(Work *work, const ProfRecord *record)
{
    GByteArray *bytes =
        g_byte_array_set_size(work->scratch, sizeof(Row) + work->n_fields * sizeof(Cell));
    ProfPlace place = prof_record_get_place(record);
    *(Row *)bytes->data =
        (Row){{{.site = record->site, .level = level_of(record)}, place}, work->n_read};
    for (guint i = 0; i < work->n_fields; i++) {
        ProfDatum datum;
        prof_field_get(work->fields[i], work->report->capture, record, &datum);
        g_autofree char *whole = prof_datum_dup_whole(&datum);
        const char *text = whole ? whole : datum.text;
        ((Row *)bytes->data)->cells[i] =
            (Cell){datum.has_number ? datum.number : 0, text ? bytes->len : 0,
                   (guint8)datum.has_number, (guint8)datum.style};
        if (text)
            g_byte_array_append(bytes, (const guint8 *)text, (guint)strlen(text) + 1);
    }
    return (Row *)bytes->data;
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    const Row *a = *(Row *const *)left, *b = *(Row *const *)right;
    if (a->head.place.begin_ns != b->head.place.begin_ns)
        return a->head.place.begin_ns < b->head.place.begin_ns ? -1 : 1;
    if (a->head.place.depth != b->head.place.depth)
        return a->head.place.depth - b->head.place.depth;
    return (a->order > b->order) - (a->order < b->order);
}

static void keep_first(Work *work)
{
    GPtrArray *rows = work->report->rows;
    prof_report_sort(work->report, compare_rows, NULL);
    if (rows->len <= PROF_MOST_ROWS || work->question->all_rows)
        return;
    g_ptr_array_set_size(rows, PROF_MOST_ROWS);
    work->last_ns = ((Row *)rows->pdata[PROF_MOST_ROWS - 1])->head.place.begin_ns;
}

static void take_record(Work *work, const ProfRecord *record)
{
    work->n_read++;
    gboolean is_early = record->begin_ns <= work->last_ns;
    const Row *row = is_early || work->filter ? make_row(work, record) : NULL;
    if (work->filter && !prof_sheet_has_text(&work->report->sheet, &row->head.row, work->filter))
        return;
    work->n_wanted++;
    if (!is_early)
        return;
    g_ptr_array_add(work->report->rows, g_memdup2(row, work->scratch->len));
    work->size_bytes += work->question->all_rows ? work->scratch->len : 0;
    if (!work->question->all_rows && work->report->rows->len == PROF_MOST_ROWS * 3 / 2)
        keep_first(work);
}

/* A key follows from a row's place, and from how many before it have the same. */
static void give_keys(const GPtrArray *rows)
{
    guint64 n_alike = 0;
    for (guint i = 0; i < rows->len; i++) {
        ProfRecordRow *row = rows->pdata[i];
        gboolean is_alike =
            i > 0 && ((ProfRecordRow *)rows->pdata[i - 1])->place.begin_ns == row->place.begin_ns;
        n_alike = is_alike ? n_alike + 1 : 0;
        row->row.key = prof_key_mix((guint64)row->place.begin_ns, n_alike);
    }
}

gboolean prof_answer_records(ProfReport *report, const ProfQuestion *question,
                             const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfKinds) kinds = prof_kinds_new(report->capture);
    const ProfKind *kind = prof_kinds_find(kinds, question->table->name);
    if (!kind)
        return prof_fail(error, PROF_ERROR_QUESTION, "this capture has no %s",
                         question->table->name);
    g_autoptr(GByteArray) scratch = g_byte_array_new();
    g_autofree char *filter =
        question->filter && *question->filter ? g_utf8_casefold(question->filter, -1) : NULL;
    Work work = {report, question, .filter = filter, .scratch = scratch, .last_ns = G_MAXINT64};
    add_columns(&work, kind);

    g_autoptr(ProfCursor) cursor = prof_cursor_new(
        report->capture, &(ProfSelection){&question->scope, .lanes = kind->lanes}, progress);
    for (const ProfRecord *record; (record = prof_cursor_next(cursor));) {
        if (prof_kind_has(kind, record))
            take_record(&work, record);
        if (work.size_bytes > (guint64)MOST_MIB << 20)
            return prof_fail(
                error, PROF_ERROR_QUESTION,
                "there are too many %s to put in order: choose a range, or use prof query --csv",
                kind->plural);
    }
    keep_first(&work);
    give_keys(report->rows);
    report->is_partial = filter || work.n_wanted > report->rows->len;
    if (work.n_wanted > report->rows->len)
        report->note = g_strdup_printf(
            "These are the first %s of %s. A range or a filter shows others.",
            prof_words_count(report->rows->len).text, prof_words_count(work.n_wanted).text);
    return prof_cursor_check(cursor, error);
}
