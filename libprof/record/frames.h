/* Frame marks, and the frame times that a program can ask for. */
#pragma once

/* In a forked child. */
void prof_frames_forget(void);
