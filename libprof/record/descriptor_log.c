#include "record/descriptor_log.h"

#include "record/mapping.h"

static struct prof_descriptors_piece *current;

void prof_descriptor_log_add(const struct prof_descriptor *descriptor)
{
    /* Relaxed: we are its only writer. */
    uint32_t used = current ? atomic_load_explicit(&current->used_bytes, memory_order_relaxed) : 0;
    if (!current ||
        sizeof *current + used + PROF_DESCRIPTOR_MAX_BYTES > current->piece.size_bytes) {
        /* They grow, so that a million descriptors need few mappings. */
        uint32_t size = current ? current->piece.size_bytes : 0;
        size = size >= PROF_PAYLOAD_MAX_BYTES ? size : size + PROF_MAPPING_STEP_BYTES;
        current =
            (struct prof_descriptors_piece *)prof_mapping_add(PROF_PIECE_DESCRIPTORS, 1, size);
        used = 0;
    }
    /* Release: if we die here, the descriptor is whole before it counts. */
    if (current)
        atomic_store_explicit(
            &current->used_bytes,
            (uint32_t)(prof_descriptor_put(current->bytes + used, descriptor) - current->bytes),
            memory_order_release);
}

void prof_descriptor_log_forget(void)
{
    current = NULL;
}
