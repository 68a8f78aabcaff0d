/* One web page that needs nothing else. All that comes from the capture is in it as base64, so no
 * name can be taken for markup. */
#include "formats/format.h"
#include "formats/html/payload.h"
#include "page-resources.h"

#include <errno.h>

/* In the order in which they run. */
static const char *const scripts[] = {"/words.js",    "/rows.js",    "/payload.js", "/view.js",
                                      "/search.js",   "/painter.js", "/details.js", "/strip.js",
                                      "/timeline.js", "/tables.js",  "/main.js",    NULL};

static GString *join_sources(const char *const *paths)
{
    GString *text = g_string_new(NULL);
    for (; *paths; paths++) {
        g_autoptr(GBytes) source = g_resource_lookup_data(prof_page_get_resource(), *paths,
                                                          G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
        g_assert(source);
        g_string_append(text, g_bytes_get_data(source, NULL));
    }
    return text;
}

/* The page's policy allows only the script and the style that have these hashes. */
static void insert_source(GString *page, const char *mark, const char *hash_mark,
                          const char *const *paths)
{
    g_autoptr(GString) source = join_sources(paths);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)source->str, (gssize)source->len);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    g_string_replace(page, hash_mark, hash, 1);
    g_string_replace(page, mark, source->str, 1);
}

static char *dup_packed(const char *bytes, size_t size, const ProfProgress *progress,
                        GError **error)
{
    /* Most of it is noisy times, on which higher levels are slower and gain little. */
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 4);
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(gzip));
    for (size_t done = 0, step = 1 << 16; done < size; done += step)
        if (!prof_progress_go_on(progress, done, size, error) ||
            !g_output_stream_write_all(stream, bytes + done, MIN(step, size - done), NULL, NULL,
                                       error))
            return NULL;
    if (!g_output_stream_close(stream, NULL, error))
        return NULL;
    GMemoryOutputStream *packed = G_MEMORY_OUTPUT_STREAM(memory);
    return g_base64_encode(g_memory_output_stream_get_data(packed),
                           g_memory_output_stream_get_data_size(packed));
}

static gboolean export(const ProfOutput *output, const ProfProgress *progress, GError **error)
{
    ProfProgress reading = prof_progress_part(progress, 0, 2),
                 packing = prof_progress_part(progress, 1, 2);
    g_autofree char *payload = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&payload, &size);
    if (!memory)
        return prof_fail_on_file(error, "make", "the page", -ENOMEM);
    ProfOutput in_memory = *output;
    in_memory.to = memory;
    gboolean is_read = prof_html_write_payload(&in_memory, &reading, error);
    gboolean has_failed = ferror(memory);
    has_failed |= fclose(memory) != 0;
    if (is_read && has_failed)
        return prof_fail_on_file(error, "make", "the page", -ENOMEM);
    g_autofree char *packed = is_read ? dup_packed(payload, size, &packing, error) : NULL;
    if (!packed)
        return FALSE;

    g_autoptr(GString) page = join_sources((const char *[]){"/page.html", NULL});
    insert_source(page, "@STYLE@", "@STYLE_HASH@", (const char *[]){"/page.css", NULL});
    insert_source(page, "@SCRIPT@", "@SCRIPT_HASH@", scripts);
    g_string_replace(page, "@PAYLOAD@", packed, 1);
    (void)fwrite(page->str, 1, page->len, output->to);
    return TRUE;
}

const ProfFormat prof_format_html = {"html", ".html", .export = export};
