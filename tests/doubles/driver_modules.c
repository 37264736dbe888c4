/* libcuda: modules and functions. A fatbin is really searched for this card's code and for the
 * kernel's name, so a kernel that was not built for the card is not found. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "kernels.h"

enum { MOST_FUNCTIONS = 64, KIND_PTX = 1, KIND_ELF = 2 };

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t payload_bytes;
};

struct fatbin_entry {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t payload_bytes;
    uint32_t unused[3];
    int32_t sm_version;
};

struct CUmod_st {
    const char *elf; /* NULL when only PTX, or compressed code, suits the card */
    size_t elf_bytes;
    int sm_version;  /* of the fatbin's code that suits the card best */
    const char *ptx; /* for a module given as text, which must outlive it */
    void *file;
    struct CUfunc_st functions[MOST_FUNCTIONS];
    size_t function_count;
};

static CUresult choose_code(const char *image, struct CUmod_st *module)
{
    if (strncmp(image, "//", 2) == 0 || strncmp(image + strspn(image, " \n"), ".version", 8) == 0) {
        module->ptx = image;
        return CUDA_SUCCESS;
    }
    struct fatbin_header header;
    memcpy(&header, image, sizeof header);
    if (header.magic != 0xBA55ED50 || (uintptr_t)image % 8 != 0)
        return CUDA_ERROR_INVALID_IMAGE;
    const int sm = sim_card()->sm_version;
    int best = 0;
    for (const char *at = image + header.header_bytes;
         at < image + header.header_bytes + header.payload_bytes;) {
        struct fatbin_entry entry;
        memcpy(&entry, at, sizeof entry);
        at += entry.header_bytes;
        if (entry.kind == KIND_PTX && entry.sm_version <= sm && !best)
            module->sm_version = entry.sm_version;
        if (entry.kind == KIND_ELF && entry.sm_version / 10 == sm / 10 && entry.sm_version <= sm &&
            entry.sm_version > best) {
            module->sm_version = best = entry.sm_version;
            module->elf = memcmp(at, "\177ELF", 4) == 0 ? at : NULL;
            module->elf_bytes = entry.payload_bytes;
        }
        at += entry.payload_bytes;
    }
    return module->sm_version ? CUDA_SUCCESS : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

/* An unloaded module's handles are used again, as an allocator would. */
static CUmodule spare_module;

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER_CONTEXT();
    sim_loaded_code_before_profiler |= !sim_profiler_has_started;
    struct CUmod_st loaded = {0};
    const CUresult result = choose_code(image, &loaded);
    if (result == CUDA_SUCCESS) {
        *module = memcpy(spare_module ? spare_module : sim_allocate(sizeof loaded), &loaded,
                         sizeof loaded);
        spare_module = NULL;
        sim_live_handles++;
    }
    return result;
}

CUresult cuModuleLoad(CUmodule *module, const char *fname)
{
    enum { MOST_BYTES = 16 << 20 };
    FILE *file = fopen(fname, "rb");
    if (!file)
        return CUDA_ERROR_FILE_NOT_FOUND;
    void *image = sim_allocate(MOST_BYTES);
    const CUresult result = fread(image, 1, MOST_BYTES, file) > 0 ? cuModuleLoadData(module, image)
                                                                  : CUDA_ERROR_INVALID_IMAGE;
    fclose(file);
    if (result == CUDA_SUCCESS)
        (*module)->file = image;
    else
        free(image);
    return result;
}

static CUresult unload(CUmodule module)
{
    free(module->file);
    if (sim_is_injected && !spare_module)
        spare_module = module;
    else
        free(module);
    sim_live_handles--;
    ENTER_CONTEXT_AS("cuModuleUnload");
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    RETURN_TRACED(cuModuleUnload, &hmod, NULL, unload(hmod));
}

/* As in ".entry f(.param .u64 a, .param .align 8 .b8 b[24])". False if there is no such kernel. */
static bool read_parameters(const char *ptx, struct CUfunc_st *function)
{
    char entry[4096];
    snprintf(entry, sizeof entry, ".entry %s(", function->name);
    const char *at = strstr(ptx, entry);
    if (!at)
        return false;
    const char *end = strchr(at, ')');
    size_t offset = 0;
    while ((at = strstr(at + 1, ".param ")) && at < end) {
        const char *type = at + strlen(".param ");
        const bool is_array = strncmp(type, ".align ", 7) == 0;
        const size_t bytes =
            is_array ? strtoul(strchr(type, '[') + 1, NULL, 10) : strtoul(type + 2, NULL, 10) / 8;
        const size_t alignment = is_array ? strtoul(type + 7, NULL, 10) : bytes;
        SIM_REQUIRE(alignment > 0 && function->parameter_count < COUNT(function->parameters),
                    "parameters that the double cannot read");
        offset = (offset + alignment - 1) / alignment * alignment;
        function->parameters[function->parameter_count++] = (struct sim_parameter){offset, bytes};
        offset += bytes;
    }
    return true;
}

/* CUPTI's records point to these, so they outlive their modules. */
static const char *lasting_copy(const char *name)
{
    static struct lasting {
        struct lasting *next;
        char name[];
    } * names;
    struct lasting *copy = sim_allocate(sizeof *copy + strlen(name) + 1);
    copy->next = names;
    names = copy;
    return memcpy(copy->name, name, strlen(name));
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ENTER_CONTEXT();
    char section[4096];
    snprintf(section, sizeof section, ".text.%s", name);
    if (hmod->elf && !memmem(hmod->elf, hmod->elf_bytes, section, strlen(section) + 1))
        return CUDA_ERROR_NOT_FOUND;
    size_t i = 0;
    while (i < hmod->function_count && strcmp(hmod->functions[i].name, name) != 0)
        i++;
    SIM_REQUIRE(i < MOST_FUNCTIONS, "more functions than the double holds");
    *hfunc = &hmod->functions[i];
    if (i < hmod->function_count)
        return CUDA_SUCCESS;
    **hfunc = (struct CUfunc_st){.name = lasting_copy(name)};
    if (hmod->ptx && !read_parameters(hmod->ptx, *hfunc))
        return CUDA_ERROR_NOT_FOUND;
    if (!hmod->ptx)
        sim_note_function((*hfunc)->name, hmod->sm_version);
    hmod->function_count++;
    return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned numLibraryOptions)
{
    SIM_REQUIRE(!jitOptions && !jitOptionsValues && !numJitOptions && !libraryOptions &&
                    !libraryOptionValues && !numLibraryOptions,
                "options are not simulated");
    return cuModuleLoadData((CUmodule *)library, code);
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
    const CUresult result = cuModuleGetFunction((CUfunction *)pKernel, (CUmodule)library, name);
    if (result == CUDA_SUCCESS)
        ((CUfunction)*pKernel)->is_kernel = true;
    return result;
}

/* A launch takes either kind of handle, and each query only its own. */
#define ENTER_FUNCTION(handle, wants_kernel)                 \
    ENTER_CONTEXT();                                         \
    const struct CUfunc_st *function = (CUfunction)(handle); \
    SIM_REQUIRE(function, "no function");                    \
    if (function->is_kernel != (wants_kernel))               \
    return CUDA_ERROR_INVALID_HANDLE

static int attribute_of(CUfunction_attribute attribute)
{
    if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS)
        return SIM_REGISTERS;
    return attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? SIM_STATIC_SHARED_BYTES : 0;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    ENTER_FUNCTION(hfunc, false);
    *pi = attribute_of(attrib);
    return CUDA_SUCCESS;
}

CUresult cuKernelGetAttribute(int *pi, CUfunction_attribute attrib, CUkernel kernel, CUdevice dev)
{
    (void)dev;
    ENTER_FUNCTION(kernel, true);
    *pi = attribute_of(attrib);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction hfunc)
{
    ENTER_FUNCTION(hfunc, false);
    *name = function->name;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetName(const char **name, CUkernel hfunc)
{
    ENTER_FUNCTION(hfunc, true);
    *name = function->name;
    return CUDA_SUCCESS;
}

static CUresult parameter_of(const struct CUfunc_st *function, size_t index, size_t *offset,
                             size_t *bytes)
{
    if (index >= function->parameter_count)
        return CUDA_ERROR_INVALID_VALUE;
    *offset = function->parameters[index].offset;
    *bytes = function->parameters[index].bytes;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize)
{
    ENTER_FUNCTION(func, false);
    return parameter_of(function, paramIndex, paramOffset, paramSize);
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t paramIndex, size_t *paramOffset,
                              size_t *paramSize)
{
    ENTER_FUNCTION(kernel, true);
    return parameter_of(function, paramIndex, paramOffset, paramSize);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    (void)dynamicSMemSize;
    ENTER_CONTEXT();
    *numBlocks = (strstr(func->name, "mma_") ? 256 : 1024) / blockSize;
    return CUDA_SUCCESS;
}
