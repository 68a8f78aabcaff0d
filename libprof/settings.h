/* The environment variables. */
#pragma once

/* Acts on them, as the library is loaded. What cannot be done is reported on standard error. */
void prof_settings_apply(void);
