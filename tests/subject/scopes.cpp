/* The scenario for C++. */
#include "subject.h"

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

enum class Weather : uint8_t {
    sun,
    rain
};

struct World {
    void step()
    {
        PROF_FUNCTION();
        PROF_SECTION("thrown through");
        PROF_BLOCK_NAMED(std::string("temporary ") + "name, too long to be kept in place");
        PROF_BEGIN("by hand");
        throw std::runtime_error("out");
    }
};

template <class T> void record_array(const T *values)
{
    PROF_ARRAY("from a template", values, 2);
}

} // namespace

SCENARIO(cpp)
{
    PROF_THREAD(std::string("main"));
    wait_for_test();
    try {
        World().step();
    } catch (const std::runtime_error &) {
        LEAF("caught");
    }
    const std::array<uint16_t, 2> pair = {{1, 2}};
    char buffer[16] = "short";
    PROF_VALUE("bool", true);
    PROF_VALUE("enum", Weather::rain);
    PROF_VALUE("string", std::string("text"));
    PROF_VALUE("buffer", buffer);
    PROF_VALUE("pointer", &buffer[1]);
    PROF_VALUE("vector", std::vector<float>(2, 0.5F));
    PROF_VALUE("array", pair);
    record_array(pair.data());
}
