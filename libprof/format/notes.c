#include "format/notes.h"

#include "format/text.h"

static uint8_t *put_fact(uint8_t *at, const char *text)
{
    return (uint8_t *)prof_text_put((char *)at,
                                    prof_text_fit(text, SIZE_MAX, PROF_TEXT_KEPT_BYTES));
}

uint8_t *prof_info_put(uint8_t *at, const struct prof_info *info)
{
    at = prof_put_varint(at, (uint64_t)info->begin_ns);
    at = prof_put_varint(at, (uint64_t)info->wall_time_ns);
    at = prof_put_varint(at, info->process_id);
    at = prof_put_varint(at, info->mapping_id);
    for (int fact = 0; fact < PROF_FACTS; fact++)
        at = put_fact(at, info->facts[fact]);
    at = prof_put_varint(at, info->main_thread_id);
    const struct prof_cut_origin *origin = &info->origin;
    if (!origin->lead_ns && !origin->budget_ns && !info->overrun.end_ns)
        return info->mapping_id ? put_fact(at, info->mapping_directory) : at;
    at = put_fact(at, info->mapping_id ? info->mapping_directory : "");
    at = prof_put_varint(at, (uint64_t)origin->lead_ns);
    at = prof_put_varint(at, (uint64_t)origin->budget_ns);
    at = prof_put_varint(at, origin->frame_thread_id);
    at = prof_put_varint(at, origin->frames_before);
    if (!info->overrun.end_ns)
        return at;
    at = prof_put_varint(at, (uint64_t)info->overrun.begin_ns);
    at = prof_put_varint(at, (uint64_t)info->overrun.end_ns);
    return prof_put_varint(at, (uint64_t)info->overrun.frame_budget_ns);
}

size_t prof_info_pack(struct prof_packer *packer, const struct prof_info *info)
{
    packer->at = prof_info_put(packer->at, info);
    return prof_packer_seal(packer, PROF_PACKET_INFO, 0);
}

void prof_info_move_begin(struct prof_info *info, int64_t begin_ns)
{
    uint64_t wall_time_ns = (uint64_t)info->wall_time_ns + (uint64_t)(begin_ns - info->begin_ns);
    info->wall_time_ns = info->wall_time_ns ? (int64_t)(wall_time_ns & INT64_MAX) : 0;
    info->begin_ns = begin_ns;
}

bool prof_info_read(struct prof_bytes *from, struct prof_info *info)
{
    info->begin_ns = prof_get_time(from);
    info->wall_time_ns = (int64_t)prof_get_at_most(from, INT64_MAX);
    info->process_id = prof_get_varint(from);
    info->mapping_id = prof_get_varint(from);
    for (int fact = 0; fact < PROF_FACTS; fact++)
        info->facts[fact] = prof_get_text(from, PROF_TEXT_MAX_BYTES);
    info->main_thread_id = prof_get_varint(from);
    info->mapping_directory = prof_bytes_left(from) ? prof_get_text(from, PROF_TEXT_MAX_BYTES) : "";
    info->origin = (struct prof_cut_origin){0};
    if (prof_bytes_left(from) > 0) {
        info->origin.lead_ns = prof_get_time(from);
        info->origin.budget_ns = prof_get_time(from);
        info->origin.frame_thread_id = prof_get_varint(from);
        info->origin.frames_before = prof_get_at_most(from, PROF_TIME_LIMIT_NS);
    }
    info->overrun = (struct prof_overrun_note){0};
    if (prof_bytes_left(from) > 0) {
        info->overrun.begin_ns = prof_get_time(from);
        info->overrun.end_ns = prof_get_time(from);
        info->overrun.frame_budget_ns = prof_get_time(from);
    }
    return !from->failed;
}

const char *prof_status_name(uint64_t status)
{
    static const char *const names[] = {
        [PROF_OFF] = "off",
        [PROF_ON] = "on",
        [PROF_FORCED] = "forced",
        [PROF_OFF_WITH_CHILDREN] = "off-with-children",
        [PROF_ON_WITHOUT_CHILDREN] = "on-without-children",
        [PROF_FORCED_WITHOUT_CHILDREN] = "forced-without-children",
        [PROF_AS_DECLARED] = "as-declared",
    };
    return status <= PROF_AS_DECLARED ? names[status] : NULL;
}

/* A slice's length comes first and is known last, so it is a varint padded to two bytes. */
static uint8_t *close_slice(uint8_t *body, uint8_t *end)
{
    size_t size = (size_t)(end - body);
    body[-2] = (uint8_t)(size | 0x80);
    body[-1] = (uint8_t)(size >> 7);
    return end;
}

uint8_t *prof_descriptor_put(uint8_t *at, const struct prof_descriptor *descriptor)
{
    uint8_t *body = at + 2;
    at = prof_put_varint(body, descriptor->id);
    at = prof_put_varint(at, descriptor->line);
    at = prof_put_text(at, descriptor->name);
    at = prof_put_text(at, descriptor->function);
    at = prof_put_text(at, descriptor->file);
    at = prof_put_text(at, descriptor->group);
    at = prof_put_varint(at, descriptor->color);
    at = prof_put_varint(at, descriptor->kind);
    at = prof_put_varint(at, descriptor->status);
    at = prof_put_varint(at, descriptor->unit);
    at = prof_put_signed(at, descriptor->limit);
    if (descriptor->is_unreliable || descriptor->status_since_ns || descriptor->schema)
        at = prof_put_varint(at, descriptor->is_unreliable);
    if (descriptor->status_since_ns || descriptor->schema)
        at = prof_put_varint(at, (uint64_t)descriptor->status_since_ns);
    if (descriptor->schema)
        at = prof_put_text(at, descriptor->schema);
    return close_slice(body, at);
}

bool prof_descriptor_read(struct prof_bytes *from, struct prof_descriptor *descriptor)
{
    struct prof_bytes body = prof_get_slice(from);
    descriptor->id = (uint32_t)prof_get_at_most(&body, PROF_DESCRIPTOR_LIMIT - 1);
    descriptor->line = (uint32_t)prof_get_at_most(&body, UINT32_MAX);
    descriptor->name = prof_get_text(&body, PROF_TEXT_MAX_BYTES);
    descriptor->function = prof_get_text(&body, PROF_TEXT_MAX_BYTES);
    descriptor->file = prof_get_text(&body, PROF_TEXT_MAX_BYTES);
    descriptor->group = prof_get_text(&body, PROF_SHORT_TEXT_SIZE - 1);
    descriptor->color = (uint32_t)prof_get_at_most(&body, PROF_RGB(0xffffff));
    descriptor->kind = prof_get_enum(&body);
    descriptor->status = prof_get_enum(&body);
    descriptor->unit = prof_get_enum(&body);
    descriptor->limit = prof_get_signed(&body);
    descriptor->is_unreliable = prof_bytes_left(&body) > 0 && prof_get_varint(&body) & 1;
    descriptor->status_since_ns = prof_bytes_left(&body) > 0 ? prof_get_time(&body) : 0;
    descriptor->schema =
        prof_bytes_left(&body) > 0 ? prof_get_text(&body, PROF_SCHEMA_MAX_BYTES) : NULL;
    return !body.failed && descriptor->id >= PROF_DESCRIPTOR_FIRST_SITE;
}

size_t prof_mark_pack(struct prof_packer *packer, struct prof_mark mark)
{
    packer->at = prof_put_varint(packer->at, (uint64_t)mark.time_ns);
    packer->at = prof_put_varint(packer->at, mark.recording);
    return prof_packer_seal(packer, PROF_PACKET_MARK, 0);
}

bool prof_mark_read(struct prof_bytes *from, struct prof_mark *mark)
{
    mark->time_ns = prof_get_time(from);
    mark->recording = prof_get_at_most(from, 1);
    return !from->failed;
}

size_t prof_loss_pack(struct prof_packer *packer, struct prof_loss loss)
{
    packer->at = prof_put_varint(packer->at, loss.cause);
    packer->at = prof_put_varint(packer->at, loss.count);
    return prof_packer_seal(packer, PROF_PACKET_LOSS, 0);
}

bool prof_loss_read(struct prof_bytes *from, struct prof_loss *loss)
{
    uint8_t cause = prof_get_enum(from);
    loss->cause = cause < PROF_LOSS_CAUSE_LIMIT ? cause : PROF_LOSS_CAUSE_LIMIT - 1;
    loss->count = prof_get_varint(from);
    return !from->failed;
}

size_t prof_place_pack(struct prof_packer *packer, struct prof_place place)
{
    packer->at = prof_put_varint(packer->at, (uint64_t)place.segment_ns);
    packer->at = prof_put_varint(prof_put_varint(packer->at, place.offset), place.blocks);
    return prof_packer_seal(packer, PROF_PACKET_PLACE, 0);
}

bool prof_place_read(struct prof_bytes *from, struct prof_place *place)
{
    place->segment_ns = prof_get_time(from);
    place->offset = prof_get_at_most(from, INT64_MAX);
    place->blocks = prof_get_varint(from);
    return !from->failed;
}

size_t prof_failure_pack(struct prof_packer *packer, const char *cause)
{
    packer->at = prof_put_text(packer->at, cause);
    return prof_packer_seal(packer, PROF_PACKET_FAILURE, 0);
}

bool prof_failure_read(struct prof_bytes *from, const char **cause)
{
    *cause = prof_get_text(from, PROF_TEXT_MAX_BYTES);
    return !from->failed;
}

size_t prof_end_pack(struct prof_packer *packer, bool has_died)
{
    packer->at = prof_put_varint(packer->at, has_died);
    return prof_packer_seal(packer, PROF_PACKET_END, 0);
}

bool prof_end_read(struct prof_bytes *from, bool *has_died)
{
    *has_died = prof_get_at_most(from, 1);
    return !from->failed;
}

size_t prof_process_pack(struct prof_packer *packer, const struct prof_process *process)
{
    packer->at = prof_put_varint(packer->at, process->number);
    packer->at = prof_put_varint(packer->at, process->id);
    packer->at = put_fact(put_fact(packer->at, process->program), process->host);
    packer->at = prof_put_varint(packer->at, process->main_thread_id);
    return prof_packer_seal(packer, PROF_PACKET_PROCESS, 0);
}

bool prof_process_read(struct prof_bytes *from, struct prof_process *process)
{
    process->number = (uint32_t)prof_get_at_most(from, PROF_PROCESS_LIMIT - 1);
    process->id = prof_get_varint(from);
    process->program = prof_get_text(from, PROF_TEXT_MAX_BYTES);
    process->host = prof_get_text(from, PROF_TEXT_MAX_BYTES);
    process->main_thread_id = prof_get_varint(from);
    return !from->failed && process->number > 0;
}

uint8_t *prof_bookmark_put(uint8_t *at, const struct prof_bookmark *bookmark)
{
    uint8_t *body = at + 2;
    at = prof_put_varint(body, (uint64_t)bookmark->time_ns);
    at = prof_put_varint(at, bookmark->color);
    return close_slice(body, prof_put_text(at, bookmark->note));
}

bool prof_bookmark_read(struct prof_bytes *from, struct prof_bookmark *bookmark)
{
    struct prof_bytes body = prof_get_slice(from);
    bookmark->time_ns = prof_get_time(&body);
    bookmark->color = (uint32_t)prof_get_at_most(&body, 0xffffff);
    bookmark->note = prof_get_text(&body, PROF_BOOKMARK_NOTE_SIZE - 1);
    return !body.failed;
}
