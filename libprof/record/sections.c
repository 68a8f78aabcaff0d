/* Sections. A thread keeps its section while recording is off, so one that it entered long before
 * a recording still applies to it. A token is the section to go back to. */
#include "record/gate.h"

static uint32_t change(uint32_t section)
{
    struct prof_stream *stream = &prof_local.stream;
    uint32_t before = stream->section;
    if (section == before || !prof_gate_enter())
        return before;
    /* As with a block, what has begun gets its end, though with recording off the next does not
     * begin. */
    if (!prof_descriptors_recording() && stream->written_section) {
        prof_stream_set_section(stream, 0);
        prof_stream_make_room(stream);
    }
    prof_stream_set_section(stream, section);
    if (prof_descriptors_recording())
        prof_stream_make_room(stream);
    prof_gate_leave();
    return before;
}

uint32_t prof_section_enter(struct prof_site *site)
{
    prof_gate_resume();
    struct prof_entry *entry = prof_gate_entry(site);
    bool is_on =
        entry && entry->descriptor.kind == PROF_KIND_SECTION &&
        (prof_descriptors_recording() ? prof_site_is_recording(site) : prof_entry_is_on(entry));
    /* What happens in a section that is switched off is no part of the one before it. */
    return change(is_on ? entry->descriptor.id : 0);
}

void prof_section_leave(uint32_t token)
{
    change(token < PROF_DESCRIPTOR_LIMIT ? token : 0);
}
