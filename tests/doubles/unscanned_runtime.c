/* Preloaded in sanitized tests. The leak check seeks pointers in every writable segment, and the
 * sanitizers' own 12 MB of tables are a third of a short run's time. Hiding them hides no leak: it
 * can only make a block seem unreachable. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct visitor {
    int (*visit)(struct dl_phdr_info *, size_t, void *);
    void *data;
};

static int show(struct dl_phdr_info *library, size_t size, void *data)
{
    const struct visitor *visitor = data;
    ElfW(Phdr) segments[32];
    const char *name = library->dlpi_name;
    if ((!strstr(name, "/libasan.so") && !strstr(name, "/libubsan.so")) ||
        library->dlpi_phnum > sizeof segments / sizeof *segments)
        return visitor->visit(library, size, visitor->data);
    for (int i = 0; i < library->dlpi_phnum; i++) {
        segments[i] = library->dlpi_phdr[i];
        segments[i].p_flags &= ~PF_W;
    }
    struct dl_phdr_info shown = *library;
    shown.dlpi_phdr = segments;
    return visitor->visit(&shown, sizeof shown, visitor->data);
}

int dl_iterate_phdr(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data)
{
    __typeof__(&dl_iterate_phdr) next = dlsym(RTLD_NEXT, "dl_iterate_phdr");
    return next(show, &(struct visitor){callback, data});
}
