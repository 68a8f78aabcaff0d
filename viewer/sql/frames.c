/* The table of the frames that figures are for. They are read by their numbers, a batch at a time.
 */
#include "reader/query/frames.h"

#include "sql/table.h"

enum {
    BATCH = 1 << 16
};

enum {
    NUMBER,
    TIME,
    END,
    DURATION,
    THREAD,
};

typedef struct {
    ProfSqlReading head;
    guint64 next, last; /* of the numbers that are still wanted */
    /* The latest batch has all that there are of these numbers. A join asks for them again and
     * again. */
    GArray *batch;
    guint64 batch_first, batch_last;
    guint place;
} Reading;

static void select_frames(ProfSqlReading *head, const ProfSqlConditions *conditions)
{
    Reading *reading = (Reading *)head;
    ProfCapture *capture = head->table->schema->capture;
    ProfSqlLimits numbers = conditions->limits[PROF_SQL_KEY];
    prof_capture_bound_frames(capture, prof_sql_find_touched_range(conditions, capture),
                              &reading->next, &reading->last);
    reading->next = MAX(reading->next, (guint64)MAX(numbers.least, 1));
    reading->last = MIN(reading->last, (guint64)MAX(numbers.most, 0));
}

/* FALSE if none of the numbers that are wanted has a frame. */
static gboolean read_batch(Reading *reading, ProfCapture *capture)
{
    guint64 first = prof_capture_find_frame_number(capture, reading->next);
    if (!first || first > reading->last)
        return FALSE;
    /* A few more cost little, since a packet has many. */
    guint n = (guint)CLAMP(reading->last - first + 1, 64, BATCH);
    g_autofree guint64 *numbers = g_new(guint64, n);
    for (guint i = 0; i < n; i++)
        numbers[i] = first + i;
    g_clear_pointer(&reading->batch, g_array_unref);
    reading->batch = prof_capture_dup_frames(capture, numbers, n);
    reading->batch_first = reading->next;
    reading->batch_last = numbers[n - 1];
    return TRUE;
}

static guint count_before(const GArray *frames, guint64 number)
{
    guint low = 0;
    for (guint high = frames->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(frames, ProfFrame, middle).number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gboolean next_frame(ProfSqlReading *head, GError **error)
{
    Reading *reading = (Reading *)head;
    ProfCapture *capture = head->table->schema->capture;
    for (; reading->next <= reading->last; reading->next = reading->batch_last + 1) {
        if ((reading->next < reading->batch_first || reading->next > reading->batch_last) &&
            (!read_batch(reading, capture) || !prof_capture_check_reads(capture, error)))
            return FALSE;
        reading->place = count_before(reading->batch, reading->next);
        if (reading->place < reading->batch->len) {
            guint64 number = g_array_index(reading->batch, ProfFrame, reading->place).number;
            head->row_id = (gint64)number;
            reading->next = number + 1;
            return number <= reading->last;
        }
    }
    return FALSE;
}

static void get(ProfSqlReading *head, guint column, ProfDatum *datum)
{
    const Reading *reading = (Reading *)head;
    const ProfFrame *frame = &g_array_index(reading->batch, ProfFrame, reading->place);
    gint64 origin_ns = prof_capture_get_origin_ns(head->table->schema->capture);
    const gint64 numbers[] = {
        [NUMBER] = (gint64)frame->number,
        [TIME] = frame->range.from_ns - origin_ns,
        [END] = frame->range.to_ns - origin_ns,
        [DURATION] = frame->range.to_ns - frame->range.from_ns,
        [THREAD] = frame->track,
    };
    prof_datum_set_number(datum, numbers[column], PROF_STYLE_INTEGER);
}

static void clear(ProfSqlReading *head)
{
    g_clear_pointer(&((Reading *)head)->batch, g_array_unref);
}

static guint64 count(const ProfSqlTable *table)
{
    return prof_capture_count_frames(table->schema->capture);
}

ProfSqlTable prof_sql_frames_new(void)
{
    static const ProfSqlReader reader = {sizeof(Reading), select_frames, next_frame, get, clear};
    static const ProfSqlColumn columns[] = {
        [NUMBER] = {"number", "INTEGER", .role = PROF_SQL_KEY},
        [TIME] = {"time_ns", "INTEGER", .role = PROF_SQL_BEGIN},
        [END] = {"end_ns", "INTEGER", .role = PROF_SQL_END},
        [DURATION] = {"duration_ns", .type = "INTEGER"},
        [THREAD] = {"thread_id", .type = "INTEGER"},
    };
    return (ProfSqlTable){"frames", prof_sql_columns_new(columns, G_N_ELEMENTS(columns)), &reader,
                          .count = count};
}
