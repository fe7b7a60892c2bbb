/* V8's .cpuprofile, from Node.js, Deno and Chrome. */
#include "formats/json/kind.h"
#include "formats/json/v8_profile.h"

static struct error *read_json(struct reading *reading, struct json *json)
{
    CLEANUP(v8_profile_deinit) struct v8_profile profile = {.tree.reading = reading};
    TRY(v8_profile_read(&profile, json));
    return json->text->error ? NULL : v8_profile_finish(&profile, json->has_stopped);
}

static struct error *read_cpuprofile(struct reading *reading)
{
    return json_read_file(reading, read_json);
}

static bool recognize(struct slice bytes)
{
    return json_kind_of(bytes) == JSON_CPU_PROFILE;
}

const struct format cpuprofile_format = {"V8 CPU profile", recognize, read_cpuprofile};
