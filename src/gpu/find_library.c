#include "gpu/find_library.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <unistd.h>

#include "base/safe_dlopen.h"

enum { OPEN_FLAGS = RTLD_NOW | RTLD_LOCAL };

struct search {
    const struct rf_library *library;
    void *handle;
    char refusal[256]; /* why a file that exists would not load */
    bool skips_old;
    struct rf_error too_old; /* of a copy that was skipped */
};

static void *address_of(void *handle, const struct rf_symbol *symbol)
{
    void *address = dlsym(handle, symbol->name);
    return address || !symbol->fallback ? address : dlsym(handle, symbol->fallback);
}

static const char *file_of(void *handle)
{
    const struct link_map *map = NULL;
    return dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "its file is unknown";
}

static enum rf_status check_age(const struct rf_library *library, void *handle,
                                struct rf_error *err)
{
    for (const struct rf_symbol *symbol = library->symbols; symbol->name; symbol++)
        if (!symbol->is_optional && !address_of(handle, symbol))
            return RF_FAIL(err, RF_ERR_GPU, "%s is too old: it lacks %s (%s); %s", library->title,
                           symbol->name, file_of(handle), library->remedy);
    return RF_OK;
}

/* CUPTI opens its siblings by bare name, and would take a mismatched copy from the system. */
static void preload_siblings(const struct rf_library *library, void *handle)
{
    char folder[PATH_MAX];
    if (!library->siblings || dlinfo(handle, RTLD_DI_ORIGIN, folder) != 0)
        return;
    for (const char *const *sibling = library->siblings; *sibling; sibling++) {
        char path[PATH_MAX];
        RF_FORMAT(path, "%s/%s", folder, *sibling);
        dlopen(path, OPEN_FLAGS);
    }
}

static void consider(struct search *search, void *handle)
{
    if (!handle)
        return;
    if (search->skips_old && check_age(search->library, handle, &search->too_old) != RF_OK) {
        dlclose(handle);
        return;
    }
    search->handle = handle;
    preload_siblings(search->library, handle);
}

static void try_folder(struct search *search, const char *folder)
{
    for (const char *const *file = search->library->files; *file && !search->handle; file++) {
        char path[PATH_MAX];
        RF_FORMAT(path, "%s/%s", folder, *file);
        if (access(path, F_OK) != 0)
            continue;
        void *handle = dlopen(path, OPEN_FLAGS);
        if (!handle)
            RF_FORMAT(search->refusal, " (%s)", dlerror());
        consider(search, handle);
    }
}

static void try_loader(struct search *search, int flags)
{
    for (const char *const *file = search->library->files; *file && !search->handle; file++)
        consider(search, rf_open_by_name(*file, flags));
}

/* Tries each folder that matches `pattern` under `root`. */
static void try_matches(struct search *search, const char *root, const char *pattern)
{
    char folders[PATH_MAX];
    RF_FORMAT(folders, "%s%s", root, pattern);
    glob_t found = {0};
    if (!search->handle && glob(folders, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            try_folder(search, found.gl_pathv[i]);
    globfree(&found);
}

/* The same under each folder of a colon-separated list. */
static void try_under(struct search *search, const char *roots, const char *pattern,
                      bool allows_relative)
{
    while (roots && *roots) {
        const size_t length = strcspn(roots, ":");
        char root[PATH_MAX];
        RF_FORMAT(root, "%.*s", (int)length, roots);
        if (length > 0 && (allows_relative || *roots == '/'))
            try_matches(search, root, pattern);
        roots += length + (roots[length] == ':');
    }
}

/* cu12 wheels have a folder each, cu13 wheels share one, and some PyTorch builds bring a copy. */
#define PACKAGES "/{nvidia/*,torch}/lib"
#define WHEELS "/{lib,lib64}/python3*/{site,dist}-packages" PACKAGES
#define TOOLKIT "/{lib64,lib,extras/CUPTI/lib64,targets/*/lib}"

/* Tries the prefix that `file` is installed in, if it is PREFIX/`folder`/NAME. */
static void try_prefix_of(struct search *search, const char *file, const char *folder,
                          const char *pattern)
{
    if (file[0] != '/')
        return;
    const char *name = strrchr(file, '/');
    const size_t length = strlen(folder);
    if ((size_t)(name - file) < length || strncmp(name - length, folder, length) != 0)
        return;
    char prefix[PATH_MAX];
    size_t at = 0;
    for (; file < name - length && at + 2 < sizeof prefix; file++) {
        if (strchr("\\*?[]{},", *file))
            prefix[at++] = '\\';
        prefix[at++] = *file;
    }
    prefix[at] = '\0';
    try_matches(search, prefix, pattern);
}

/* pip puts the extras' wheels in the environment that holds rafter, activated or not, or with
 * --target directly beside it. This code is part of the program, or of the injected library. */
static void try_own_environment(struct search *search)
{
    static const char patterns[] = "{" WHEELS "," PACKAGES "}";
    Dl_info self;
    if (dladdr(patterns, &self))
        try_prefix_of(search, self.dli_fname, "/" RAFTER_INJECT_DIR, patterns);
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program))
        try_prefix_of(search, program, "/bin", patterns);
}

static void try_wheels(struct search *search)
{
    /* An environment's python is a link, so only the name that it was run by tells which it is. */
    try_prefix_of(search, program_invocation_name, "/bin", WHEELS);
    try_under(search, getenv("VIRTUAL_ENV"), WHEELS, false);
    try_under(search, getenv("CONDA_PREFIX"), WHEELS, false);
    /* A profiled program needs the copy that its own python would load; rafter, its extra's. */
    if (!search->library->prefers_wheels)
        try_own_environment(search);
    try_under(search, getenv("PATH"), "/.." WHEELS, false);
    try_under(search, getenv("HOME"), "/.local" WHEELS, false);
    try_own_environment(search);
}

static void find(struct search *search)
{
    try_loader(search, OPEN_FLAGS | RTLD_NOLOAD);
    try_under(search, getenv("RAFTER_CUDA_LIBS"), "", true);
    /* A copy that is in use, was named, or is a profiled program's own stands, old or not. */
    search->skips_old = !search->library->prefers_wheels;
    if (search->library->prefers_wheels)
        try_wheels(search);
    try_loader(search, OPEN_FLAGS);
    /* Some Kubernetes clusters mount the driver here, and leave the loader's path to the image. */
    try_matches(search, "/usr/local/nvidia", "/lib64");
    try_wheels(search);

    const char *const toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"),
                                    getenv("CONDA_PREFIX"), RAFTER_BUILD_TOOLKIT,
                                    "/usr/local/cuda:/opt/cuda:/usr/local/cuda-*"};
    for (size_t i = 0; i < RF_COUNT(toolkits); i++)
        try_under(search, toolkits[i], TOOLKIT, false);
}

enum rf_status rf_library_bind(const struct rf_library *library, void *calls, struct rf_error *err)
{
    struct search search = {.library = library,
                            .handle = library->chosen ? *library->chosen : NULL};
    find(&search);
    if (library->chosen)
        *library->chosen = search.handle;
    if (!search.handle && search.too_old.message[0])
        return RF_FAIL(err, RF_ERR_GPU, "%s", search.too_old.message);
    if (!search.handle)
        return RF_FAIL(err, RF_ERR_GPU, "%s (%s) was not found%s; %s", library->title,
                       library->files[0], search.refusal, library->remedy);

    RF_TRY(check_age(library, search.handle, err));
    for (const struct rf_symbol *symbol = library->symbols; symbol->name; symbol++) {
        void *address = address_of(search.handle, symbol);
        memcpy((char *)calls + symbol->offset, &address, sizeof address);
    }
    return RF_OK;
}
