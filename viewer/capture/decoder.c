#include "capture/decoder.h"

ProfDecoder *prof_decoder_new(void)
{
    ProfDecoder *decoder = g_new0(ProfDecoder, 1);
    for (int kind = 0; kind < PROF_LANE_KINDS; kind++)
        decoder->spans[kind] = g_new(ProfSpan, PROF_RUN_MAX_RECORDS);
    decoder->context = ZSTD_createDCtx();
    decoder->stored = g_malloc(PROF_PACKET_MAX_BYTES);
    decoder->payload = g_malloc(PROF_PAYLOAD_MAX_BYTES);
    return decoder;
}

void prof_decoder_free(ProfDecoder *decoder)
{
    if (!decoder)
        return;
    for (int kind = 0; kind < PROF_LANE_KINDS; kind++)
        g_free(decoder->spans[kind]);
    ZSTD_freeDCtx(decoder->context);
    g_free(decoder->stored);
    g_free(decoder->payload);
    g_free(decoder);
}

struct prof_cursor prof_decoder_unpack(ProfDecoder *decoder, const struct prof_header *header,
                                       const guint8 *stored)
{
    return prof_packet_unpack(decoder->context, header, stored, decoder->payload);
}

struct prof_cursor prof_decoder_read(ProfDecoder *decoder, const struct prof_file *file,
                                     guint64 offset)
{
    struct prof_header header;
    if (prof_file_read(file, offset, decoder->stored, PROF_HEADER_BYTES) != 0 ||
        !prof_header_read(decoder->stored, &header) ||
        prof_file_read(file, offset + PROF_HEADER_BYTES, decoder->stored, header.stored_bytes) != 0)
        return (struct prof_cursor){decoder->payload, decoder->payload, true};
    return prof_decoder_unpack(decoder, &header, decoder->stored);
}

gboolean prof_decoder_decode(ProfDecoder *decoder, const struct prof_run *run, gint64 begin_ns)
{
    if (!prof_run_decode(run, &decoder->contents))
        return FALSE;

    ProfSpan *ends[PROF_LANE_KINDS];
    memcpy(ends, decoder->spans, sizeof ends);
    for (guint32 i = 0; i < decoder->contents.n_blocks; i++) {
        const struct prof_block *block = &decoder->contents.blocks[i];
        if (block->end_ns < begin_ns)
            continue;
        gint64 from_ns = MAX(block->begin_ns, begin_ns);
        ProfLaneKind kind =
            block->descriptor == PROF_DESCRIPTOR_FRAME ? PROF_LANE_FRAMES : PROF_LANE_BLOCKS;
        *ends[kind]++ = (ProfSpan){
            .begin_ns = from_ns,
            .end_ns = block->end_ns,
            .self_ns = block->self_ns,
            .name = block->name,
            .longest_ns = (float)(block->end_ns - from_ns),
            .count = 1,
            .descriptor = block->descriptor,
            .depth = (guint16)block->depth,
            .cut = block->begin_ns < begin_ns ? PROF_CUT_BEGIN : 0,
        };
    }
    for (int kind = 0; kind < PROF_LANE_KINDS; kind++)
        decoder->n_spans[kind] = (guint)(ends[kind] - decoder->spans[kind]);
    return TRUE;
}
