#include "collect/info.h"

#include "format/text.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/thread.h"
#include "record/mapping.h"

#include <errno.h>

int prof_own_info_store(void)
{
    PROF_AUTO_FREE struct {
        /* More than is kept, so that a long one is marked as cut. */
        char arguments[PROF_TEXT_KEPT_BYTES + 32];
        char host[PROF_SHORT_TEXT_SIZE], cpu[PROF_SHORT_TEXT_SIZE], directory[PROF_PATH_SIZE];
    } *texts = prof_memory_new(sizeof *texts);
    if (!texts)
        return -ENOMEM;
    prof_machine_arguments(texts->arguments, sizeof texts->arguments);
    prof_machine_host(texts->host, sizeof texts->host);
    prof_machine_cpu(texts->cpu, sizeof texts->cpu);
    prof_mapping_get_directory(texts->directory);
    prof_info_put(prof_mapping_head()->info,
                  &(struct prof_info){
                      .begin_ns = prof_monotonic_ns(),
                      .wall_time_ns = prof_wall_time_ns(),
                      .process_id = prof_process_id(),
                      .mapping_id = prof_mapping_id(),
                      .facts = {prof_process_name(), texts->arguments, texts->host, texts->cpu,
                                prof_ticks_name(), PROF_VERSION},
                      .main_thread_id = prof_thread_main_os_id(),
                      .mapping_directory = texts->directory,
                  });
    return 0;
}

size_t prof_own_info_pack(struct prof_packer *packer, int64_t begin_ns,
                          const struct prof_overrun *overrun)
{
    /* A save may come before anything has been recorded. */
    struct prof_info info = {.process_id = prof_process_id(), .facts = {prof_process_name()}};
    const struct prof_head_piece *head = prof_mapping_head();
    if (head)
        prof_head_read_info(head, &info);
    info.begin_ns = begin_ns;
    info.wall_time_ns = prof_wall_time_ns() - (prof_monotonic_ns() - begin_ns);
    info.facts[PROF_FACT_REASON] = overrun ? overrun->reason : "";
    if (overrun)
        info.overrun = (struct prof_overrun_note){
            overrun->begin_ns, overrun->end_ns,
            overrun->descriptor == PROF_DESCRIPTOR_FRAME ? overrun->budget_ns : 0};
    return prof_info_pack(packer, &info);
}
