/* Sections. A thread keeps its section while recording is off, so one that it entered long before
 * a recording still applies to it. A token is the section to go back to. */
#include "record/gate.h"

static uint32_t change(uint32_t section)
{
    struct prof_stream *stream = &prof_local.stream;
    uint32_t before = stream->section;
    if (section == before || !prof_gate_enter())
        return before;
    prof_stream_set_section(stream, section);
    /* As with a block, what has begun gets its end. */
    if (prof_descriptors_recording() || (stream->written_section && !section))
        prof_stream_make_room(stream);
    prof_gate_leave();
    return before;
}

uint32_t prof_section_enter(struct prof_site *site)
{
    if (!site)
        return change(0);
    struct prof_entry *entry = prof_gate_entry(site);
    bool is_on = entry && (!prof_descriptors_recording() || prof_site_is_recording(site));
    return change(is_on ? entry->descriptor.id : prof_local.stream.section);
}

void prof_section_leave(uint32_t token)
{
    change(token < PROF_DESCRIPTOR_LIMIT ? token : 0);
}
