#include "reader/symbols/place.h"

#include "format/text.h"

G_STATIC_ASSERT(PROF_PAYLOAD_FULL_BYTES + PROF_MOST_INLINED * (3 * PROF_TEXT_MAX_BYTES + 16) + 32 <=
                PROF_PAYLOAD_MAX_BYTES);

static guint8 *put_text(guint8 *at, const char *text)
{
    return (guint8 *)prof_text_put((char *)at, prof_text_fit(text, SIZE_MAX, PROF_TEXT_KEPT_BYTES));
}

/* The frames come outermost first, so that neighbours begin alike. */
guint8 *prof_code_place_put(guint8 *at, const ProfCodePlace *place, guint64 before)
{
    at = prof_put_varint(at, place->address - before);
    at = prof_put_varint(at, place->function_start);
    at = prof_put_varint(at, place->n_frames);
    for (const ProfSourceFrame *frame = place->frames + place->n_frames; frame-- > place->frames;) {
        at = put_text(put_text(at, frame->function), frame->function_file);
        at = put_text(prof_put_varint(at, frame->function_line), frame->file);
        at = prof_put_varint(at, frame->line);
    }
    return at;
}

gboolean prof_code_place_read(struct prof_bytes *from, ProfCodePlace *place)
{
    place->address += prof_get_varint(from);
    place->function_start = (guint32)prof_get_at_most(from, G_MAXUINT32);
    place->n_frames = (guint)prof_get_at_most(from, PROF_MOST_INLINED);
    for (guint i = from->failed ? 0 : place->n_frames; i-- > 0;) {
        ProfSourceFrame *frame = &place->frames[i];
        frame->function = prof_get_text(from, PROF_TEXT_MAX_BYTES);
        frame->function_file = prof_get_text(from, PROF_TEXT_MAX_BYTES);
        frame->function_line = (guint32)prof_get_at_most(from, G_MAXUINT32);
        frame->file = prof_get_text(from, PROF_TEXT_MAX_BYTES);
        frame->line = (guint32)prof_get_at_most(from, G_MAXUINT32);
    }
    return !from->failed;
}
