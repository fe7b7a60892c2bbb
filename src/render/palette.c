#include "render/palette.h"

#include <math.h>
#include <string.h>

#include "base/id_table.h"

static const struct color white = {255, 255, 255};
static const struct color grey = {150, 150, 150};
static const struct color red = {200, 30, 20};
static const struct color green = {20, 140, 50};

static uint8_t mix_channel(uint8_t from, uint8_t to, double amount)
{
    return (uint8_t)lround(from + (to - from) * amount);
}

static struct color mix(struct color from, struct color to, double amount)
{
    return (struct color){mix_channel(from.red, to.red, amount),
                          mix_channel(from.green, to.green, amount),
                          mix_channel(from.blue, to.blue, amount)};
}

struct color color_of_share(double share, double strength)
{
    /* The cube root gives even a few percent a visible colour. */
    double heat = cbrt(fmin(fabs(share), 1));
    return mix(white, mix(grey, share < 0 ? green : red, heat), strength * (1 + heat) / 2);
}

struct color color_of_name(const char *name)
{
    static const struct color warm[] = {
        {255, 135, 95},  {255, 175, 95}, {255, 215, 95}, {255, 175, 135},
        {255, 215, 135}, {255, 175, 0},  {215, 175, 95}, {255, 135, 0},
    };
    return warm[hash_bytes(name, strlen(name)) % ARRAY_LENGTH(warm)];
}

struct color color_of_library_name(const char *name)
{
    static const struct color cool[] = {
        {175, 215, 255}, {175, 215, 215}, {175, 175, 215}, {215, 215, 255}, {135, 175, 215},
    };
    return cool[hash_bytes(name, strlen(name)) % ARRAY_LENGTH(cool)];
}

/* Each step is a colour that terminals have too. */
struct color color_of_change(double share)
{
    static const struct color reds[] = {
        {255, 215, 215}, {255, 175, 175}, {255, 135, 135}, {255, 95, 95}};
    static const struct color greens[] = {
        {215, 255, 215}, {175, 255, 175}, {135, 215, 135}, {95, 215, 95}};
    size_t steps = ARRAY_LENGTH(reds);
    size_t step = MIN((size_t)(fmin(fabs(share), 1) * (double)steps), steps - 1);
    if (share == 0)
        return (struct color){215, 215, 215};
    return share > 0 ? reds[step] : greens[step];
}

unsigned color_code(struct color color)
{
    return (unsigned)color.red << 16 | (unsigned)color.green << 8 | color.blue;
}

/* In xterm's colour cube, a channel is 0, or 95 to 255 in steps of 40. */
static unsigned cube_level(uint8_t channel)
{
    return channel < 48 ? 0 : channel < 115 ? 1 : (channel - 35U) / 40;
}

unsigned color_index(struct color color)
{
    enum { CUBE_START = 16, CUBE_SIDE = 6 };
    return CUBE_START + (cube_level(color.red) * CUBE_SIDE + cube_level(color.green)) * CUBE_SIDE +
           cube_level(color.blue);
}
