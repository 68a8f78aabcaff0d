#include "formats/texts.h"

#include "base/words.h"
#include "formats/importer.h"

#include <xxhash.h>

enum {
    ENTRY_BYTES = 32, /* in the table, beside the text */
    MOST_COUNTED = 100000,
};

struct ProfTexts {
    GStringChunk *chunk;
    GHashTable *kept;
    gsize kept_bytes;
    GHashTable *escaped; /* the hashes of those that were not UTF-8 */
    GString *scratch;
};

ProfTexts *prof_texts_new(void)
{
    ProfTexts *texts = g_new(ProfTexts, 1);
    *texts = (ProfTexts){g_string_chunk_new(1 << 16), g_hash_table_new(g_str_hash, g_str_equal), 0,
                         g_hash_table_new(NULL, NULL), g_string_new(NULL)};
    return texts;
}

void prof_texts_free(ProfTexts *texts)
{
    if (!texts)
        return;
    g_string_chunk_free(texts->chunk);
    g_hash_table_unref(texts->kept);
    g_hash_table_unref(texts->escaped);
    g_string_free(texts->scratch, TRUE);
    g_free(texts);
}

const char *prof_texts_escape(ProfTexts *texts, const char *text)
{
    const char *bad;
    if (g_utf8_validate(text, -1, &bad))
        return text;
    GString *escaped = g_string_truncate(texts->scratch, 0);
    do {
        g_string_append_len(escaped, text, bad - text);
        g_string_append_printf(escaped, "\\x%02X", (guint8)*bad);
        text = bad + 1;
    } while (!g_utf8_validate(text, -1, &bad));
    g_string_append(escaped, text);
    if (g_hash_table_size(texts->escaped) < MOST_COUNTED)
        g_hash_table_add(texts->escaped, GSIZE_TO_POINTER(XXH3_64bits(escaped->str, escaped->len)));
    return escaped->str;
}

const char *prof_texts_keep(ProfTexts *texts, const char *text)
{
    return prof_texts_keep_raw(texts, prof_texts_escape(texts, text));
}

const char *prof_texts_keep_raw(ProfTexts *texts, const char *text)
{
    char *kept = g_hash_table_lookup(texts->kept, text);
    if (!kept) {
        g_hash_table_add(texts->kept, kept = g_string_chunk_insert(texts->chunk, text));
        texts->kept_bytes += strlen(text) + ENTRY_BYTES;
    }
    return kept;
}

gsize prof_texts_count_bytes(const ProfTexts *texts)
{
    return texts->kept_bytes;
}

void prof_texts_list_omissions(const ProfTexts *texts, GString *list)
{
    guint count = g_hash_table_size(texts->escaped);
    if (count > 0)
        prof_list_add(list, "the encoding of %s%s that %s not UTF-8",
                      count == MOST_COUNTED ? "at least " : "",
                      prof_words_counted(count, "name").text, count == 1 ? "is" : "are");
}
