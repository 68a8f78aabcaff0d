#include "collect/state.h"

#include "format/text.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/process.h"
#include "record/counters.h"
#include "record/mapping.h"
#include "record/spans.h"

size_t prof_state_pack_info(struct prof_packer *packer, int64_t begin_ns)
{
    /* More than is kept, so that a long one is marked as cut. */
    char arguments[PROF_TEXT_KEPT_BYTES + 32];
    char host[PROF_SHORT_TEXT_SIZE], cpu[PROF_SHORT_TEXT_SIZE];
    prof_machine_arguments(arguments, sizeof arguments);
    prof_machine_host(host, sizeof host);
    prof_machine_cpu(cpu, sizeof cpu);
    struct prof_info info = {
        .begin_ns = begin_ns,
        .wall_time_ns = prof_wall_time_ns() - (prof_monotonic_ns() - begin_ns),
        .process_id = prof_process_id(),
        .mapping_id = prof_mapping_id(),
        .facts = {prof_process_name(), arguments, host, cpu, prof_machine_clock(), PROF_VERSION},
    };
    return prof_info_pack(packer, &info);
}

void prof_state_repeat(void)
{
    prof_counters_sample(true);
    prof_spans_repeat();
}
