// Functions to which GCC gives no linkage name. With -DMODE=noinline their symbols show what the
// names of their inlined copies must be.
#include "self_profile.h"

#define SAMPLED(count)                                                                             \
    {                                                                                              \
        self_profile_sample(count);                                                                \
        sink = 1;                                                                                  \
    }

static volatile int sink;
typedef unsigned long size_type;

namespace
{
struct Shape {
    __attribute__((MODE)) int area(const Shape &, size_type) const
    {
        self_profile_sample(1);
        return sink;
    }
};

__attribute__((MODE)) inline void parse(const char *) SAMPLED(2);
__attribute__((MODE)) inline void parse(void (*)(int), int (&)[3], int Shape::*) SAMPLED(4);
template <class T> __attribute__((MODE)) inline void convert(T) SAMPLED(64);
} // namespace

static auto global = [](long) __attribute__((noinline)) SAMPLED(32);

int main()
{
    auto first = [](int) __attribute__((MODE)) SAMPLED(8);
    auto second = [](int) __attribute__((MODE)) SAMPLED(16);
    int numbers[3] = {};
    Shape().area(Shape(), 0);
    parse("");
    parse(nullptr, numbers, nullptr);
    first(0);
    second(0);
    convert(size_type());
    global(0);
    self_profile_write();
}
