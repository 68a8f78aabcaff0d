/* What the assembly and the C agree on. */
#pragma once

#define PROF_TRACE_SLOTS 65536
#define PROF_TRACE_SLOT_BYTES 64
/* Where in a slot the unwind rules find these fields. */
#define PROF_TRACE_SLOT_CALLER 8
#define PROF_TRACE_SLOT_UNWIND_POINT 56
#define PROF_TRACE_UNWIND_POINT_BYTES 4
#define PROF_TRACE_STUB_BYTES 16
/* Where in its stub a function returns to. */
#define PROF_TRACE_STUB_RETURN 6
