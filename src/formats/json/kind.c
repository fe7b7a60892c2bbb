#include "formats/json/kind.h"

#include "formats/json/json.h"

/* A key of the top level tells the kind if its value, or that value's first item, has `inner`. */
static const struct {
    const char *key;
    const char *inner; /* NULL for any value */
    enum json_kind kind;
} signs[] = {
    {"shared", "frames", JSON_SPEEDSCOPE},    {"profiles", "type", JSON_SPEEDSCOPE},
    {"nodes", "callFrame", JSON_CPU_PROFILE}, {"nodes", "functionName", JSON_CPU_PROFILE},
    {"head", "hitCount", JSON_CPU_PROFILE},   {"head", "selfSize", JSON_HEAP_PROFILE},
    {"traceEvents", NULL, JSON_TRACE},        {"meta", "preprocessedProfileVersion", JSON_FIREFOX},
    {"meta", "stackwalk", JSON_FIREFOX},      {"dhatFileVersion", NULL, JSON_DHAT},
};

static enum json_kind kind_of_member(struct slice key, struct json value)
{
    bool is_sign = false;
    for (size_t i = 0; i < ARRAY_LENGTH(signs); i++) {
        if (slice_equals(key, signs[i].key) && !signs[i].inner)
            return signs[i].kind;
        is_sign |= slice_equals(key, signs[i].key);
    }
    if (!is_sign || (json_enter(&value, '[') && !json_next_item(&value)))
        return JSON_OTHER;
    json_for_members (&value, inner) {
        for (size_t i = 0; i < ARRAY_LENGTH(signs); i++) {
            if (slice_equals(key, signs[i].key) && slice_equals(inner, signs[i].inner))
                return signs[i].kind;
        }
    }
    return JSON_OTHER;
}

/* NOLINTBEGIN(misc-no-recursion): it goes one level down at most. */
static enum json_kind kind_of_object(struct json *json, bool is_top)
{
    json_for_members (json, key) {
        enum json_kind kind = kind_of_member(key, *json);
        if (slice_equals(key, "$schema") && slice_find(json_string(json), "speedscope"))
            kind = JSON_SPEEDSCOPE;
        /* A profile that came through V8's inspector protocol is wrapped in another object. */
        if (is_top && slice_equals(key, "profile")) {
            kind = kind_of_object(json, false);
            return kind == JSON_CPU_PROFILE || kind == JSON_HEAP_PROFILE ? kind : JSON_OTHER;
        }
        if (kind != JSON_OTHER)
            return kind;
    }
    return JSON_OTHER;
}
/* NOLINTEND(misc-no-recursion) */

static bool is_list_of_events(struct json *json)
{
    enum { ITEMS_CHECKED = 3 };
    for (size_t i = 0; i < ITEMS_CHECKED && json_next_item(json); i++) {
        if (json_find_member(json, "ph"))
            return true;
    }
    return false;
}

enum json_kind json_kind_of(struct slice bytes)
{
    CLEANUP(json_text_deinit) struct json_text text = {.bytes = bytes};
    struct json json = json_start(&text);
    if (json_enter(&json, '['))
        return is_list_of_events(&json) ? JSON_TRACE : JSON_OTHER;
    return kind_of_object(&json, true);
}
