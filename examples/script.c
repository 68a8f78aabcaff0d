/* Profiles a Lua script through Lua's own hooks. Each Lua function becomes a site that is made at
 * run time, with plain calls that any language binding could make.
 *
 *     script FILE.lua [ARGUMENT...]
 */
#include <prof/prof.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>

/* Lua makes no return event for the calls that an error unwinds. So each call's token is kept under
 * its depth, and the next event at that depth or above ends all that lies beyond. */
enum {
    DEEPEST = 200
};

static uint32_t tokens[DEEPEST];
static int n_open;

static int depth_of(lua_State *lua)
{
    lua_Debug frame;
    int depth = 0;
    while (depth < DEEPEST && lua_getstack(lua, depth + 1, &frame))
        depth++;
    return depth;
}

static void close_to(int depth)
{
    while (n_open > depth)
        prof_scope_end(tokens[--n_open]);
}

static void on_event(lua_State *lua, lua_Debug *event)
{
    /* A coroutine has a stack of its own. Its time shows in the call that resumes it. */
    if (!lua_pushthread(lua)) {
        lua_pop(lua, 1);
        return;
    }
    lua_pop(lua, 1);

    int depth = depth_of(lua);
    close_to(depth);
    if (event->event == LUA_HOOKRET || depth == DEEPEST)
        return;

    /* The same arguments give the same site, so there is nothing to remember here. */
    lua_getinfo(lua, "nS", event);
    const char *name = event->name ? event->name : event->linedefined == 0 ? "main chunk" : "?";
    struct prof_site *site = prof_site_new(
        PROF_KIND_BLOCK, name, PROF_TERMINATED, name, PROF_TERMINATED, event->short_src,
        PROF_TERMINATED, event->linedefined > 0 ? (uint32_t)event->linedefined : 0,
        *event->what == 'C' ? PROF_RGB(PROF_GREY_400) : 0);
    while (n_open < depth)
        tokens[n_open++] = 0;
    tokens[n_open++] = prof_scope_begin(site);
}

int main(int argc, char **argv)
{
    lua_State *lua = argc > 1 ? luaL_newstate() : NULL;
    if (!lua) {
        (void)fputs("Usage: script FILE.lua [ARGUMENT...]\n", stderr);
        return 2;
    }
    luaL_openlibs(lua);
    int status = luaL_loadfile(lua, argv[1]);
    if (status == LUA_OK) {
        for (int i = 2; i < argc; i++)
            lua_pushstring(lua, argv[i]);
        lua_sethook(lua, on_event, LUA_MASKCALL | LUA_MASKRET, 0);
        status = lua_pcall(lua, argc - 2, 0, 0);
        close_to(0);
    }
    if (status != LUA_OK)
        (void)fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return status != LUA_OK;
}
