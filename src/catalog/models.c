#include "catalog/models.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/input.h"
#include "base/nearest.h"
#include "catalog/profiles.h"
#include "text/words.h"

enum { MOST_WORDS_IN_A_NAME = 5 };

enum rf_status rf_models_load(json_t **out, struct rf_error *err)
{
    *out = json_array();
    for (const struct rf_embedded *file = rf_model_files; file->name; file++) {
        json_t *profile;
        RF_TRY(rf_profile_parse(file, &profile, err));
        if (json_array_append_new(*out, profile) != 0)
            return RF_FAIL_NO_MEMORY(err);
    }
    return RF_OK;
}

static bool simplifies_to(const char *name, const char *simple)
{
    char own[RF_JOINED_BYTES];
    rf_text_simplify(name, own);
    return strcmp(own, simple) == 0;
}

static const json_t *find_profile(const json_t *models, const char *simple)
{
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *profile = json_array_get(models, i);
        const json_t *aliases = json_object_get(profile, "aliases");
        bool is_match = false;
        static const char *const keys[] = {"id", "name", "source"};
        for (size_t k = 0; k < RF_COUNT(keys); k++)
            is_match |= simplifies_to(rf_json_get_text(profile, keys[k]), simple);
        for (size_t k = 0; k < json_array_size(aliases); k++)
            is_match |= simplifies_to(json_string_value(json_array_get(aliases, k)), simple);
        if (is_match)
            return profile;
    }
    return NULL;
}

static enum rf_status read_profile(const json_t *profile, struct rf_transformer *out,
                                   struct rf_error *err)
{
    RF_TRY(rf_transformer_from_config(profile, out, err));
    rf_format(out->name, sizeof out->name, "%s", rf_json_get_text(profile, "name"));
    return RF_OK;
}

static enum rf_status read_config(const char *path, struct rf_transformer *out,
                                  struct rf_error *err)
{
    FILE *stream;
    RF_TRY(rf_input_open(path, &stream, err));
    json_t *config;
    enum rf_status status = rf_input_json(stream, &config, err);
    fclose(stream);
    if (status == RF_OK)
        status = rf_transformer_from_config(config, out, err);
    json_decref(config);
    return status;
}

/* The name goes into reports, which are sent on, so it has no more of the path than it needs. Every
 * model's file is config.json, and only its folder tells which. */
static void name_by_path(const char *path, struct rf_transformer *out)
{
    char copy[PATH_MAX];
    rf_format(copy, sizeof copy, "%s", path);
    for (size_t end = strlen(copy); end > 1 && copy[end - 1] == '/';)
        copy[--end] = '\0';
    char *slash = strrchr(copy, '/');
    const bool needs_folder = slash && strcmp(slash, "/config.json") == 0;
    const char *above = needs_folder ? memrchr(copy, '/', (size_t)(slash - copy)) : slash;
    if (needs_folder && above)
        rf_format(out->name, sizeof out->name, "...%s", above);
    else
        rf_format(out->name, sizeof out->name, "%s", above ? above + 1 : copy);
}

static enum rf_status find_file(const char *name, struct rf_transformer *out, struct rf_error *err)
{
    struct stat about;
    char path[PATH_MAX];
    const bool is_folder = stat(name, &about) == 0 && S_ISDIR(about.st_mode);
    rf_format(path, sizeof path, "%s%s", name, is_folder ? "/config.json" : "");
    const enum rf_status status = read_config(path, out, err);
    if (status != RF_OK)
        rf_error_prefix(err, "%s", path);
    name_by_path(name, out);
    return status;
}

static enum rf_status refuse_name(const json_t *models, const char *name, struct rf_error *err)
{
    struct rf_nearest nearest = {.wanted = name};
    char all[256] = "";
    for (size_t i = 0; i < json_array_size(models); i++) {
        const char *id = rf_json_get_text(json_array_get(models, i), "id");
        rf_nearest_offer(&nearest, id);
        rf_append(all, sizeof all, ", ", id);
    }
    return RF_FAIL(err, RF_ERR_INPUT, "unknown model '%s'; %s: %s. Or give its config.json", name,
                   nearest.names[0] ? "nearest" : "rafter has",
                   nearest.names[0] ? nearest.names : all);
}

enum rf_status rf_model_find(const char *name, struct rf_transformer *out, struct rf_error *err)
{
    struct stat about;
    const char *extension = strrchr(name, '.');
    const bool exists = stat(name, &about) == 0;
    if ((extension && strcasecmp(extension, ".json") == 0) || (exists && strchr(name, '/')))
        return find_file(name, out, err);

    char simple[RF_JOINED_BYTES];
    rf_text_simplify(name, simple);
    json_t *models;
    enum rf_status status = rf_models_load(&models, err);
    const json_t *profile = find_profile(models, simple);
    if (status == RF_OK && profile)
        status = read_profile(profile, out, err);
    else if (status == RF_OK)
        status = exists ? find_file(name, out, err) : refuse_name(models, name, err);
    json_decref(models);
    return status;
}

/* "GPT2-XL" is not GPT-2, nor is "DeepSeek-R1-Distill-Qwen-7B" DeepSeek-R1. */
static bool alters_the_model(const char *word)
{
    const char *suffix = word + strspn(word, "0123456789");
    return rf_is_listed("|xl|large|medium|distil|distill|distilled|tiny|mini|lite|pruned|draft|",
                        word) ||
           (suffix > word && rf_is_listed("|b|m|", suffix));
}

bool rf_model_mentioned(const json_t *models, const char *text, struct rf_transformer *out)
{
    struct rf_words words;
    rf_words_split(text, &words);
    const json_t *found = NULL;
    for (size_t at = 0, count; at < words.count; at += count ? count : 1) {
        const json_t *profile = NULL;
        for (count = MOST_WORDS_IN_A_NAME; count > 0 && isalpha((unsigned char)*words.at[at]);
             count--) {
            char phrase[RF_JOINED_BYTES];
            rf_words_join(&words, at, count, phrase);
            if (at + count <= words.count && (profile = find_profile(models, phrase)))
                break;
        }
        count = profile ? count : 0;
        if (profile ? found && found != profile : alters_the_model(words.at[at]))
            return false;
        found = profile ? profile : found;
    }
    struct rf_error ignored;
    return found && read_profile(found, out, &ignored) == RF_OK;
}
