/* What NVIDIA's real libraries have answered before. Loading one takes longer than most tests. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim.h"

/* A file holds the whole question and then its answer, so that names may collide. */
static bool recall(const char *path, struct sim_bytes question, struct sim_bytes *answer)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    struct stat status = {0};
    fstat(fileno(file), &status);
    const size_t size = (size_t)status.st_size;
    char *kept = sim_allocate(size + 1);
    const bool is_it = fread(kept, 1, size, file) == size && size >= question.size &&
                       memcmp(kept, question.data, question.size) == 0;
    fclose(file);
    if (is_it)
        *answer = (struct sim_bytes){memmove(kept, kept + question.size, size - question.size),
                                     size - question.size};
    else
        free(kept);
    return is_it;
}

/* Where it cannot be kept, the library is asked again. */
static void keep(const char *path, struct sim_bytes question, struct sim_bytes answer)
{
    char draft[] = ANSWERS_DIR "/draft-XXXXXX";
    struct rlimit file_bytes; /* some tests set it low, and a write past it is fatal */
    if (getrlimit(RLIMIT_FSIZE, &file_bytes) != 0 || file_bytes.rlim_cur != RLIM_INFINITY)
        return;
    mkdir(ANSWERS_DIR, 0777);
    const int file = mkstemp(draft);
    if (file < 0)
        return;
    const bool is_whole = write(file, question.data, question.size) == (ssize_t)question.size &&
                          write(file, answer.data, answer.size) == (ssize_t)answer.size;
    if (close(file) != 0 || !is_whole || rename(draft, path) != 0)
        unlink(draft);
}

static uint64_t hash_of(const void *data, size_t size)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001B3;
    return hash;
}

struct sim_bytes sim_answer(const char *library, const char *topic, struct sim_bytes question,
                            sim_ask_fn *ask)
{
    struct stat version;
    SIM_REQUIRE(stat(library, &version) == 0, "%s is missing", library);
    char path[PATH_MAX];
    snprintf(path, sizeof path, ANSWERS_DIR "/%s-%llx-%llx-%zx-%llx", topic,
             (unsigned long long)version.st_size, (unsigned long long)version.st_mtime,
             question.size, (unsigned long long)hash_of(question.data, question.size));
    struct sim_bytes answer = {0};
    if (recall(path, question, &answer))
        return answer;
    FILE *out = open_memstream((char **)&answer.data, &answer.size);
    SIM_REQUIRE(out, "the doubles ran out of memory");
    ask(question, out);
    SIM_REQUIRE(fclose(out) == 0, "the doubles ran out of memory");
    keep(path, question, answer);
    return answer;
}
