/* Events and values. */
#include "record/gate.h"

#define STREAM (&prof_local.stream)

PROF_INLINE void put_and_leave(uint32_t status, enum prof_kind kind, unsigned form, uint64_t key,
                               uint64_t scalar)
{
    prof_stream_put_point(STREAM, prof_ticks(), prof_gate_descriptor(status),
                          form | kind << PROF_FORM_KIND_SHIFT, key, scalar);
    prof_gate_leave();
}

static void drop_and_leave(void)
{
    prof_lose_for_room(false);
    prof_gate_leave();
}

void prof_event(struct prof_site *site, const char *name, size_t length)
{
    uint32_t status = prof_gate_status(site);
    if (!prof_gate_admits(status) || !prof_gate_open(false))
        return;
    if (length > 0 && !prof_stream_put_text(STREAM, name, length))
        drop_and_leave();
    else
        put_and_leave(status, PROF_KIND_EVENT, length > 0 ? PROF_TYPE_TEXT : PROF_TYPE_NONE, 0, 0);
}

void prof_value(struct prof_site *site, enum prof_type type, const void *value, uint64_t key)
{
    uint32_t status = prof_gate_status(site);
    if (!prof_gate_admits(status) || !prof_type_is_number(type) || !value)
        return;
    /* Each size apart, so that none is a call. */
    uint64_t scalar = 0;
    uint32_t size = prof_type_size(type);
    if (size == 8)
        memcpy(&scalar, value, 8);
    else if (size == 4)
        memcpy(&scalar, value, 4);
    else if (size == 2)
        memcpy(&scalar, value, 2);
    else
        memcpy(&scalar, value, 1);
    if (prof_gate_open(false))
        put_and_leave(status, PROF_KIND_VALUE, type, key, scalar);
}

void prof_array(struct prof_site *site, enum prof_type type, const void *values, size_t count,
                uint64_t key)
{
    uint32_t status = prof_gate_status(site);
    if (!prof_gate_admits(status) || (!prof_type_is_number(type) && type != PROF_TYPE_TEXT) ||
        !prof_gate_open(false))
        return;
    size_t most = values ? PROF_ARRAY_MAX_BYTES / prof_type_size(type) : 0;
    bool is_put = type == PROF_TYPE_TEXT
                      ? prof_stream_put_text(STREAM, values, count)
                      : prof_stream_put_bytes(STREAM, values,
                                              (count < most ? count : most) * prof_type_size(type));
    unsigned form = type == PROF_TYPE_TEXT
                        ? type
                        : type | PROF_FORM_ARRAY | (values && count > most ? PROF_FORM_CUT : 0);
    if (is_put)
        put_and_leave(status, PROF_KIND_VALUE, form, key, 0);
    else
        drop_and_leave();
}
