#include "catalog/transformer.h"

#include <sys/stat.h>

#include "base/input.h"
#include "base/nearest_name.h"
#include "catalog/data_files.h"

static const char *const name_keys[] = {"id", "name", "source", "aliases", NULL};

static enum rf_status read_profile(const json_t *profile, struct rf_transformer *out,
                                   struct rf_error *err)
{
    RF_TRY(rf_transformer_from_config(profile, out, err));
    RF_COPY(out->name, rf_json_get_text(profile, "name"));
    return RF_OK;
}

/* The name goes into reports, which are sent on, so it has no more of the path than it needs. Every
 * model's file is config.json, and only its folder tells which. */
static void name_by_path(const char *path, struct rf_transformer *out)
{
    char copy[PATH_MAX];
    RF_COPY(copy, path);
    for (size_t end = strlen(copy); end > 1 && copy[end - 1] == '/';)
        copy[--end] = '\0';
    char *slash = strrchr(copy, '/');
    const bool needs_folder = slash && strncmp(slash, "/config.json", strlen("/config.json")) == 0;
    const char *above = needs_folder ? memrchr(copy, '/', (size_t)(slash - copy)) : slash;
    if (needs_folder && above)
        RF_FORMAT(out->name, "...%s", above);
    else
        RF_COPY(out->name, above ? above + 1 : copy);
}

static enum rf_status find_file(const char *name, struct rf_transformer *out, struct rf_error *err)
{
    struct stat about;
    char path[PATH_MAX];
    const bool is_folder = stat(name, &about) == 0 && S_ISDIR(about.st_mode);
    RF_FORMAT(path, "%s%s", name, is_folder ? "/config.json" : "");
    json_t *config;
    enum rf_status status = rf_profile_read(path, &config, err);
    if (status == RF_OK)
        status = rf_transformer_from_config(config, out, err);
    json_decref(config);
    if (status != RF_OK)
        rf_error_prefix(err, "%s", path);
    name_by_path(name, out);
    return status;
}

enum rf_status rf_model_find(const char *name, struct rf_transformer *out, struct rf_error *err)
{
    struct stat about;
    const bool exists = stat(name, &about) == 0;
    if (rf_is_json_name(name) || (exists && strchr(name, '/')))
        return find_file(name, out, err);

    char simple[RF_JOINED_BYTES];
    rf_name_simplify(name, simple);
    struct rf_nearest nearest = {.wanted = name};
    char all[256] = "";
    json_t *models;
    json_t *profile;
    const char *file;
    RF_TRY(rf_profiles(RF_MODEL_PROFILES, &models, err));
    json_object_foreach (models, file, profile) {
        char names[RF_NAMES_BYTES];
        rf_profile_names(profile, name_keys, names);
        if (rf_is_listed(names, simple))
            return read_profile(profile, out, err);
        const char *id = rf_json_get_text(profile, "id");
        rf_nearest_offer(&nearest, id);
        RF_APPEND(all, ", ", id);
    }
    if (exists)
        return find_file(name, out, err);
    return RF_FAIL(err, RF_ERR_INPUT, "unknown model '%s'; %s: %s. Or give its config.json", name,
                   nearest.names[0] ? "nearest" : "rafter has",
                   nearest.names[0] ? nearest.names : all);
}

/* "GPT2-XL" is not GPT-2, nor is "DeepSeek-R1-Distill-Qwen-7B" DeepSeek-R1. */
static bool alters_the_model(const char *word)
{
    const char *suffix = word + strspn(word, "0123456789");
    return rf_is_listed("|xl|large|medium|distil|distill|distilled|tiny|mini|lite|pruned|draft|",
                        word) ||
           (suffix > word && rf_is_listed("|b|m|", suffix));
}

bool rf_model_mentioned(json_t *models, const char *text, struct rf_transformer *out)
{
    struct rf_words words;
    rf_words_split(text, &words);
    struct longest_name {
        const json_t *profile;
        size_t count;
    } longest[RF_MAX_WORDS] = {0};
    json_t *profile;
    const char *file;
    json_object_foreach (models, file, profile) {
        char names[RF_NAMES_BYTES];
        rf_profile_names(profile, name_keys, names);
        for (size_t at = 0; at < words.count; at++) {
            const size_t count = rf_words_listed_at(&words, at, names);
            if (count > longest[at].count)
                longest[at] = (struct longest_name){profile, count};
        }
    }
    const json_t *found = NULL;
    for (size_t at = 0; at < words.count; at += longest[at].count ? longest[at].count : 1) {
        const json_t *named = longest[at].profile;
        if (named ? found && found != named : alters_the_model(words.at[at]))
            return false;
        found = named ? named : found;
    }
    struct rf_error ignored;
    return found && read_profile(found, out, &ignored) == RF_OK;
}
