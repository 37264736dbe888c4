#include "inject/redirect_function.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as integers */

struct job {
    const struct rf_redirect *redirects;
    size_t count;
    int failure; /* an errno */
};

struct exported {
    struct job *job;
    const Elf64_Sym *symbol;
    void *replacement;
};

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

/* As the loader left it, or PROT_NONE for an address outside the library. */
static int protection_at(const struct dl_phdr_info *library, uintptr_t address)
{
    int protection = PROT_NONE;
    RF_EACH (s, library->dlpi_phdr, library->dlpi_phnum) {
        const uintptr_t start = library->dlpi_addr + s->p_vaddr;
        const uintptr_t end = start + s->p_memsz;
        if (s->p_type == PT_GNU_RELRO && address >= page_of(start) && address < page_of(end))
            return PROT_READ;
        if (s->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (s->p_flags & PF_W ? PROT_WRITE : 0) |
                         (s->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static void overwrite(struct job *job, const struct dl_phdr_info *library, uintptr_t address,
                      uintptr_t value)
{
    const int protection = protection_at(library, address);
    void *page = (void *)page_of(address);
    if (mprotect(page, 1, protection | PROT_WRITE) != 0) {
        job->failure = errno;
        return;
    }
    __atomic_store_n((uintptr_t *)address, value, __ATOMIC_SEQ_CST);
    mprotect(page, 1, protection);
}

/* Every later lookup adds the symbol's value to its library's base, wherever that leads. */
static int redirect_export(struct dl_phdr_info *library, size_t bytes, void *user)
{
    (void)bytes;
    const struct exported *exported = user;
    const uintptr_t value = (uintptr_t)&exported->symbol->st_value;
    if (protection_at(library, value) == PROT_NONE)
        return 0;
    overwrite(exported->job, library, value, (uintptr_t)exported->replacement - library->dlpi_addr);
    return 1;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *library, Elf64_Sxword tag)
{
    RF_EACH (s, library->dlpi_phdr, library->dlpi_phnum)
        for (const Elf64_Dyn *entry = (const Elf64_Dyn *)(library->dlpi_addr + s->p_vaddr);
             s->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    return 0;
}

/* The loader has added the base already, unless the section is read-only. */
static const void *dynamic_table(const struct dl_phdr_info *library, Elf64_Sxword tag)
{
    const uintptr_t value = dynamic_value(library, tag);
    return (const void *)(value && value < library->dlpi_addr ? library->dlpi_addr + value : value);
}

static void redirect_relocations(struct job *job, const struct dl_phdr_info *library,
                                 Elf64_Sxword table_tag, Elf64_Sxword bytes_tag)
{
    const Elf64_Rela *relocations = dynamic_table(library, table_tag);
    const Elf64_Sym *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    const size_t count = relocations && symbols && names
                             ? dynamic_value(library, bytes_tag) / sizeof *relocations
                             : 0;
    for (size_t i = 0; i < count; i++) {
        const size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        const uintptr_t slot = library->dlpi_addr + relocations[i].r_offset;
        RF_EACH (r, job->redirects, job->count)
            if (symbol && r->original && strcmp(names + symbols[symbol].st_name, r->name) == 0 &&
                *(void *const *)slot == r->original)
                overwrite(job, library, slot, (uintptr_t)r->replacement);
    }
}

static int redirect_imports(struct dl_phdr_info *library, size_t bytes, void *job)
{
    (void)bytes;
    redirect_relocations(job, library, DT_JMPREL, DT_PLTRELSZ);
    redirect_relocations(job, library, DT_RELA, DT_RELASZ);
    return 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */

enum rf_status rf_redirect_calls(const struct rf_redirect *redirects, size_t count,
                                 struct rf_error *err)
{
    struct job job = {redirects, count, 0};
    RF_EACH (r, redirects, count) {
        Dl_info found;
        struct exported exported = {&job, NULL, r->replacement};
        if (!r->original)
            continue;
        if (!dladdr1(r->original, &found, (void **)&exported.symbol, RTLD_DL_SYMENT) ||
            !exported.symbol || strcmp(found.dli_sname, r->name) != 0)
            return RF_FAIL(err, RF_ERR_SYSTEM, "the symbol of %s was not found", r->name);
        dl_iterate_phdr(redirect_export, &exported);
    }
    /* This waits for a library that another thread is loading. One that comes later binds to the
     * replacements, so none is written to while the loader relocates it. */
    dlclose(dlopen(NULL, RTLD_LAZY));
    dl_iterate_phdr(redirect_imports, &job);
    return job.failure ? RF_FAIL(err, RF_ERR_SYSTEM, "mprotect failed: %s", strerror(job.failure))
                       : RF_OK;
}
