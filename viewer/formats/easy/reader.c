/* Of the header, only the version, the clock and the count of descriptors are believed. */
#include "formats/easy/easy.h"

#include "reader/model/bookmarks.h"

enum {
    MOST_SITES = 1000000
};

static guint64 number_at(const guint8 *bytes, gsize size)
{
    guint64 number = 0;
    while (size > 0)
        number = number << 8 | bytes[--size];
    return number;
}

guint64 prof_easy_take_number(ProfInput *input, gsize size)
{
    const guint8 *bytes = prof_input_take(input, size);
    return bytes ? number_at(bytes, size) : 0;
}

gboolean prof_is_easy(const guint8 *bytes, gsize size)
{
    return size >= 4 && number_at(bytes, 4) == PROF_EASY_SIGNATURE;
}

ProfEasyReader prof_easy_reader_new(void)
{
    return (ProfEasyReader){prof_builder_new(),
                            g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                            g_array_new(FALSE, FALSE, sizeof(struct prof_descriptor)),
                            .bookmarks = g_ptr_array_new_with_free_func(g_free)};
}

void prof_easy_reader_clear(ProfEasyReader *reader)
{
    prof_builder_free(reader->builder);
    g_hash_table_unref(reader->tracks);
    g_array_unref(reader->sites);
    g_ptr_array_unref(reader->bookmarks);
}

/* A size in two bytes, and that many. */
typedef struct {
    const guint8 *bytes;
    gsize size;
} Item;

static gboolean take_item(ProfEasyReader *reader, ProfInput *input, Item *item)
{
    const guint8 *size = prof_input_take(input, 2);
    item->size = size ? number_at(size, 2) : 0;
    item->bytes = size ? prof_input_take(input, item->size) : NULL;
    reader->is_cut |= !item->bytes;
    return item->bytes != NULL;
}

static char *dup_text(Item item, gsize from)
{
    return g_strndup((const char *)item.bytes + MIN(from, item.size),
                     item.size - MIN(from, item.size));
}

/* Sites are told apart by their places, so one whose name is not UTF-8 is only counted. */
static const char *keep_text(ProfEasyReader *reader, const char *text)
{
    ProfTexts *texts = prof_builder_get_texts(reader->builder);
    prof_texts_escape(texts, text);
    return prof_texts_keep_raw(texts, text);
}

static struct prof_descriptor read_site(ProfEasyReader *reader, Item item)
{
    static const guint8 kinds[] = {PROF_KIND_EVENT, PROF_KIND_BLOCK, PROF_KIND_VALUE};
    const guint8 *bytes = item.bytes;
    if (item.size < 16 || bytes[12] > PROF_EASY_VALUE)
        return (struct prof_descriptor){0};
    g_autofree char *name = dup_text(item, 16),
                    *file = dup_text(item, 16 + number_at(bytes + 14, 2));
    guint32 color = (guint32)number_at(bytes + 8, 3);
    return (struct prof_descriptor){
        PROF_DESCRIPTOR_FIRST_SITE + reader->sites->len,
        (guint32)MAX((gint32)number_at(bytes + 4, 4), 0),
        keep_text(reader, name),
        "",
        keep_text(reader, file),
        "",
        color == PROF_EASY_DEFAULT_COLOR ? 0 : PROF_RGB(color),
        kinds[bytes[12]],
        .status =
            bytes[13] < PROF_AS_DECLARED && prof_status_name(bytes[13]) ? bytes[13] : PROF_ON};
}

static gboolean is_within_limits(const ProfEasyReader *reader)
{
    return prof_builder_check(reader->builder, "", NULL);
}

gboolean prof_easy_read_sites(ProfEasyReader *reader, ProfInput *input, guint64 n)
{
    g_array_set_size(reader->sites, 0);
    for (Item item;
         reader->sites->len < n && is_within_limits(reader) && take_item(reader, input, &item);) {
        if (reader->sites->len == MOST_SITES)
            prof_builder_refuse(reader->builder, "more than 1,000,000 sites");
        struct prof_descriptor site = read_site(reader, item);
        g_array_append_val(reader->sites, site);
    }
    return reader->sites->len == n;
}

void prof_easy_write_sites(const ProfEasyReader *reader, ProfWriter *writer)
{
    for (guint i = 0; i < reader->sites->len; i++)
        if (g_array_index(reader->sites, struct prof_descriptor, i).name)
            prof_writer_define(writer, &g_array_index(reader->sites, struct prof_descriptor, i));
}

/* FALSE if it is beyond a capture's times. Ticks count from the boot, and would overflow 64 bits.
 */
static gboolean read_time(const ProfEasyReader *reader, const guint8 *bytes, gint64 *ns)
{
    __uint128_t time = number_at(bytes, 8);
    time = reader->ticks_per_second ? time * 1000000000 / reader->ticks_per_second : time;
    *ns = (gint64)time;
    return time < PROF_TIME_LIMIT_NS - 1;
}

static gboolean read_times(const ProfEasyReader *reader, Item item, ProfForeignSlice *slice)
{
    return item.size >= 16 && read_time(reader, item.bytes, &slice->begin_ns) &&
           read_time(reader, item.bytes + 8, &slice->end_ns) && slice->begin_ns <= slice->end_ns;
}

static gboolean read_value(ProfEasyReader *reader, Item item, const ProfForeignSlice *slice)
{
    const guint8 *bytes = item.bytes;
    if (item.size < 34 || bytes[24] > PROF_TYPE_TEXT || number_at(bytes + 22, 2) > item.size - 34)
        return FALSE;
    guint8 type = bytes[24] == PROF_EASY_BOOL   ? PROF_TYPE_BOOL
                  : bytes[24] == PROF_EASY_CHAR ? PROF_TYPE_INT8
                                                : bytes[24];
    guint32 size = (guint32)number_at(bytes + 22, 2);
    gboolean is_array = bytes[25] && type != PROF_TYPE_TEXT;
    if (type != PROF_TYPE_TEXT &&
        (is_array ? size % prof_type_size(type) != 0 : size != prof_type_size(type)))
        return FALSE;
    prof_builder_add_point(reader->builder, slice->track,
                           &(struct prof_point){slice->begin_ns, number_at(bytes + 26, 8),
                                                bytes + 34, size, slice->site, PROF_KIND_VALUE,
                                                type, .is_array = is_array});
    return TRUE;
}

static gboolean read_record(ProfEasyReader *reader, Item item, ProfForeignSlice slice)
{
    guint64 index = item.size >= 20 ? number_at(item.bytes + 16, 4) : G_MAXUINT64;
    const struct prof_descriptor *site =
        index < reader->sites->len ? &g_array_index(reader->sites, struct prof_descriptor, index)
                                   : NULL;
    if (!site || !site->name || !read_times(reader, item, &slice))
        return FALSE;
    slice.site = site->id;
    if (site->kind == PROF_KIND_VALUE)
        return read_value(reader, item, &slice);
    g_autofree char *name = item.size > 20 && item.bytes[20] ? dup_text(item, 20) : NULL;
    slice.name = name;
    if (site->kind == PROF_KIND_BLOCK)
        prof_builder_add_slice(reader->builder, PROF_LANE_BLOCKS, &slice);
    else
        prof_builder_add_event(reader->builder, slice.track, site->id, slice.begin_ns, name);
    return TRUE;
}

static guint64 take_count(ProfEasyReader *reader, ProfInput *input)
{
    const guint8 *bytes = reader->is_cut ? NULL : prof_input_take(input, 4);
    reader->is_cut |= !bytes;
    return bytes ? number_at(bytes, 4) : 0;
}

/* The file has the times off the CPU, and does not say why. Between them the thread ran. */
static void read_switches(ProfEasyReader *reader, ProfInput *input, guint32 track)
{
    gint64 back_ns = G_MAXINT64;
    Item item;
    for (guint64 n = take_count(reader, input); n > 0 && take_item(reader, input, &item); n--) {
        ProfForeignSlice slice = {track, .site = PROF_DESCRIPTOR_WAITING};
        if (!read_times(reader, item, &slice)) {
            reader->n_unreadable++;
            continue;
        }
        if (back_ns < slice.begin_ns)
            prof_builder_add_slice(reader->builder, PROF_LANE_CPU,
                                   &(ProfForeignSlice){track, PROF_DESCRIPTOR_RUNNING, back_ns,
                                                       .end_ns = slice.begin_ns});
        prof_builder_add_slice(reader->builder, PROF_LANE_CPU, &slice);
        back_ns = slice.end_ns;
    }
}

static gboolean read_thread(ProfEasyReader *reader, ProfInput *input)
{
    guint64 id = prof_easy_take_number(input, reader->version < PROF_EASY_VERSION(1, 3, 0) ? 4 : 8);
    Item item;
    if (!take_item(reader, input, &item))
        return FALSE;
    g_autofree char *name = dup_text(item, 0), *number = g_strdup_printf("%" G_GUINT64_FORMAT, id);
    guint32 track = GPOINTER_TO_UINT(g_hash_table_lookup(reader->tracks, &id));
    if (!track && (track = prof_builder_add_track(
                       reader->builder, &(struct prof_track){.os_id = id, .name = number})))
        g_hash_table_insert(reader->tracks, g_memdup2(&id, sizeof id), GUINT_TO_POINTER(track));
    reader->is_cut |= !track;
    if (track && *name)
        prof_builder_name_track(reader->builder, track, name);

    read_switches(reader, input, track);
    /* A parent is stored after its children. */
    for (guint64 n = take_count(reader, input); n > 0 && take_item(reader, input, &item); n--)
        reader->n_unreadable +=
            !read_record(reader, item, (ProfForeignSlice){track, .order = (gint64)n});
    return !reader->is_cut;
}

/* At the end of the input, or of a part of it. */
static gboolean is_at_end(ProfInput *input)
{
    gsize size;
    const guint8 *bytes = prof_input_peek(input, 4, &size);
    return size == 0 || prof_is_easy(bytes, size);
}

static void read_bookmarks(ProfEasyReader *reader, ProfInput *input)
{
    reader->is_cut |= !prof_input_take(input, 4);
    for (Item item; !reader->is_cut && !is_at_end(input) && take_item(reader, input, &item);) {
        if (item.size < 12 || number_at(item.bytes, 8) >= PROF_TIME_LIMIT_NS - 1 ||
            reader->bookmarks->len == PROF_BOOKMARK_LIMIT) {
            reader->n_unreadable++;
            continue;
        }
        ProfBookmark *bookmark = g_new0(ProfBookmark, 1);
        g_autofree char *note = dup_text(item, 12);
        bookmark->time_ns = (gint64)number_at(item.bytes, 8);
        bookmark->color = (guint32)number_at(item.bytes + 8, 3);
        prof_text_copy(bookmark->note, sizeof bookmark->note, note);
        g_ptr_array_add(reader->bookmarks, bookmark);
    }
}

/* Returns the count of descriptors. */
static guint64 read_header(ProfEasyReader *reader, ProfInput *input)
{
    guint32 version = reader->version;
    reader->process_id = prof_easy_take_number(input, version == PROF_EASY_VERSION(1, 0, 0)  ? 0
                                                      : version < PROF_EASY_VERSION(1, 3, 0) ? 4
                                                                                             : 8);
    reader->ticks_per_second = prof_easy_take_number(input, 8);
    const guint8 *rest = prof_input_take(input, version < PROF_EASY_VERSION(2, 1, 0) ? 40 : 48);
    reader->is_cut = !rest;
    return rest ? number_at(rest + (version < PROF_EASY_VERSION(2, 0, 0) ? 28 : 36), 4) : 0;
}

gboolean prof_easy_read(ProfEasyReader *reader, ProfInput *input, GError **error)
{
    const char *name = prof_input_get_name(input);
    guint32 version = reader->version = (guint32)(prof_easy_take_number(input, 8) >> 32);
    if (version < PROF_EASY_VERSION(1, 0, 0) || version >= PROF_EASY_VERSION(2, 2, 0))
        return prof_fail(error, PROF_ERROR_FORMAT,
                         "%s is from easy_profiler %u.%u, and only 1.0 to 2.1 can be read", name,
                         version >> 24, version >> 16 & 0xff);
    guint64 n_sites = read_header(reader, input);
    if (reader->is_cut || !prof_easy_read_sites(reader, input, n_sites))
        return prof_input_check(input, error) && prof_builder_check(reader->builder, name, error) &&
               prof_fail(error, PROF_ERROR_FORMAT,
                         "%s is from easy_profiler, but is cut or damaged before its first record, "
                         "at offset %" G_GUINT64_FORMAT,
                         name, prof_input_tell(input));
    while (!is_at_end(input) && is_within_limits(reader) && read_thread(reader, input)) {
    }
    if (version >= PROF_EASY_VERSION(2, 1, 0))
        read_bookmarks(reader, input);
    return prof_input_check(input, error) && prof_builder_check(reader->builder, name, error);
}

gboolean prof_import_easy(ProfInput *input, const struct prof_file *file,
                          const ProfProgress *writing, GError **error)
{
    g_auto(ProfEasyReader) reader = prof_easy_reader_new();
    if (!prof_easy_read(&reader, input, error))
        return FALSE;
    ProfRange range = prof_builder_get_range(reader.builder);
    gint64 begin_ns = range.from_ns <= range.to_ns ? range.from_ns : 0, shift_ns = begin_ns == 0;
    for (guint i = 0; i < reader.bookmarks->len; i++)
        ((ProfBookmark *)reader.bookmarks->pdata[i])->time_ns += shift_ns;
    g_autofree char *library =
        g_strdup_printf("easy_profiler %u.%u.%u", reader.version >> 24, reader.version >> 16 & 0xff,
                        reader.version & 0xffff);
    g_autoptr(GString) omissions = g_string_new(NULL);
    prof_list_omission(omissions, reader.n_unreadable, "damaged record");
    prof_texts_list_omissions(prof_builder_get_texts(reader.builder), omissions);
    g_autoptr(ProfWriter) writer = prof_writer_new(
        file,
        &(struct prof_info){
            begin_ns + shift_ns, 0, reader.process_id,
            .facts = {
                "process", [PROF_FACT_LIBRARY] = library, [PROF_FACT_OMISSIONS] = omissions->str}});
    prof_writer_add_bookmarks(writer, reader.bookmarks);
    prof_easy_write_sites(&reader, writer);
    return prof_builder_write(reader.builder, writer, shift_ns, writing, error) &&
           prof_import_finish(writer, !reader.is_cut, error);
}
