/* The start page: running programs, an address, and recent files. It works through the window's
 * actions "win.connect" and "win.open-path". */
#pragma once

#include <adwaita.h>

#define PROF_TYPE_START_PAGE prof_start_page_get_type()
G_DECLARE_FINAL_TYPE(ProfStartPage, prof_start_page, PROF, START_PAGE, AdwBin)

/* Puts a file first among the recent ones. */
void prof_remember_file(const char *path);
