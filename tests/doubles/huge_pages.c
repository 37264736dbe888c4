/* Stands in front of one of NVIDIA's real libraries, and is initialised before it. Their own
 * constructors clear about 100 MB, which on small pages is most of a short run's time. */
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static int advise_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    const uintptr_t least_bytes = 32 << 20;
    const uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const uintptr_t cleared_bytes = segment->p_memsz - segment->p_filesz;
        const uintptr_t start = library->dlpi_addr + segment->p_vaddr + segment->p_filesz;
        if (segment->p_type == PT_LOAD && cleared_bytes >= least_bytes)
            /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            madvise((void *)(start - start % page_bytes), cleared_bytes, MADV_HUGEPAGE);
    }
    return 0;
}

__attribute__((constructor)) static void ask_for_huge_pages(void)
{
    dl_iterate_phdr(advise_library, NULL);
}
