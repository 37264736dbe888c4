/* Which card the doubles play: the profile that DOUBLE_PROFILE names. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuda/operands.h"
#include "sim.h"

static json_t *profiles[SIM_MOST_DEVICES];
static json_t *architectures;

static _Thread_local int device_in_use;

int sim_device(void)
{
    return device_in_use;
}

void sim_use_device(int device)
{
    device_in_use = device;
}

/* Each is NAME=VALUE. A launch asks for dozens, and getenv would outweigh rafter in a benchmark. */
static const char *settings[64];

__attribute__((constructor(101))) static void gather_settings(void)
{
    size_t count = 0;
    for (char **variable = environ; *variable && count + 1 < COUNT(settings); variable++)
        if (strncmp(*variable, "DOUBLE_", 7) == 0)
            settings[count++] = *variable + 7;
}

const char *sim_setting(const char *name)
{
    const char *common = NULL;
    for (const char **setting = settings; *setting; setting++) {
        const char *rest = *setting; /* a sanitizer would intercept strncmp */
        const char *unmatched = name;
        for (; *unmatched && *unmatched == *rest; unmatched++)
            rest++;
        if (*unmatched)
            continue;
        char *end;
        if (*rest == '=')
            common = rest + 1;
        else if (*rest == '_' && strtol(rest + 1, &end, 10) == device_in_use && end > rest + 1 &&
                 *end == '=')
            return end + 1;
    }
    return common;
}

uint64_t sim_card_hash(double seed)
{
    uint64_t hash = rf_random_bits((uint64_t)seed, (uint64_t)device_in_use);
    for (const char *c = sim_setting("HOST"); c && *c; c++)
        hash = rf_random_bits(hash, (unsigned char)*c);
    return hash;
}

double sim_number(const char *name, double fallback)
{
    const char *text = sim_setting(name);
    return text ? strtod(text, NULL) : fallback;
}

bool sim_is(const char *name, const char *value)
{
    const char *text = sim_setting(name);
    return text && strcmp(text, value) == 0;
}

static double number(const char *section, const char *key)
{
    return json_number_value(json_object_get(
        section ? json_object_get(profiles[device_in_use], section) : profiles[device_in_use],
        key));
}

static const char *text(const char *key)
{
    return json_string_value(json_object_get(profiles[device_in_use], key));
}

const struct sim_card *sim_card(void)
{
    static struct sim_card cards[SIM_MOST_DEVICES];
    SIM_LOCKED();
    if (profiles[device_in_use])
        return &cards[device_in_use];
    struct sim_card card;
    const char *path = sim_setting("PROFILE");
    profiles[device_in_use] = path ? json_load_file(path, 0, NULL) : NULL;
    if (!architectures)
        architectures = json_load_file(ARCHITECTURES_FILE, 0, NULL);
    SIM_REQUIRE(profiles[device_in_use] && architectures,
                "DOUBLE_PROFILE must name a device profile");

    const char *name = sim_setting("NAME");
    snprintf(card.name, sizeof card.name, "%s",
             name ? name
                  : json_string_value(json_array_get(
                        json_object_get(profiles[device_in_use], "driver_names"), 0)));
    snprintf(card.chip, sizeof card.chip, "%s",
             sim_setting("CHIP") ? sim_setting("CHIP") : text("chip"));
    card.sm_version = (int)lround(10 * strtod(text("compute_capability"), NULL));
    card.sms = (int)sim_number("SMS", number(NULL, "sms"));
    card.bus_bits = (int)sim_number("BUS_BITS", number("memory", "bus_bits"));
    card.boost_hz = 1e6 * number("clocks_mhz", "vector");
    card.max_hz = 1e6 * number("clocks_mhz", "max");
    card.memory_hz = 1e6 * number("memory", "clock_mhz");
    card.memory_bytes = 0x1p30 * sim_number("MEMORY_GIB", number("memory", "gib"));
    card.l2_bytes = 0x1p20 * number("memory", "l2_mib");
    card.dram_bytes_per_s = card.bus_bits / 4.0 * card.memory_hz;
    card.tdp_w = number(NULL, "tdp_w");
    cards[device_in_use] = card;
    return &cards[device_in_use];
}

double sim_ops_per_sm_clock(const char *dense_path)
{
    sim_card();
    const json_t *own =
        json_object_get(json_object_get(profiles[device_in_use], "ops_per_sm_clock"), dense_path);
    if (json_is_number(own))
        return json_number_value(own);
    const json_t *architecture = json_object_get(json_object_get(architectures, "architectures"),
                                                 text("compute_capability"));
    double rate = json_number_value(
        json_object_get(json_object_get(architecture, "ops_per_sm_clock"), dense_path));
    const json_t *halved = json_object_get(architecture, "halved_on_geforce");
    for (size_t i = 0;
         i < json_array_size(halved) && json_object_get(profiles[device_in_use], "is_geforce"); i++)
        if (strcmp(json_string_value(json_array_get(halved, i)), dense_path) == 0)
            rate /= 2;
    return rate;
}
