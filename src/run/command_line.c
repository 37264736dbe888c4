#include "run/command_line.h"

#include <fnmatch.h>

enum role {
    PLAIN,   /* what follows is its own business */
    WRAPPER, /* runs a later word */
    PYTHON,
    SHELL,
    INTERPRETER,
};

/* Names are patterns for the last part of a path, or for a Python module. */
static const struct program {
    const char *names;
    enum role role;
    enum rf_launcher launcher;
} programs[] = {
    {"@(srun|jsrun|horovodrun|orterun|@(mpirun|mpiexec)?(.@(hydra|openmpi|mpich|lam|gforker)))",
     WRAPPER, RF_CLUSTER_LAUNCHER},
    {"@(torchrun|torch.distributed.@(run|launch)|deepspeed?(.launcher.@(runner|launch))|"
     "accelerate?(-launch|.commands.launch))",
     WRAPPER, RF_LOCAL_LAUNCHER},
    {"@(env|nohup|setsid|time|timeout|nice|stdbuf|taskset|numactl|sudo|uv|poetry|pixi|conda|"
     "mamba|micromamba|apptainer|singularity)",
     WRAPPER, RF_NO_LAUNCHER},
    {"@(python|pypy|ipython)*([0-9.])?(t)", PYTHON, RF_NO_LAUNCHER},
    {"@(sh|bash|dash|zsh|ksh)", SHELL, RF_NO_LAUNCHER},
    {"@(julia|Rscript|perl|ruby|node|lua|luajit)", INTERPRETER, RF_NO_LAUNCHER},
};

static const struct program plain_program = {"*", PLAIN, RF_NO_LAUNCHER};

/* fnmatch recurses at each character that a repeat takes. */
static bool matches(const char *pattern, const char *word)
{
    return strlen(word) < RF_COMMAND_BYTES && fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

/* Not an option, an assignment, a URL, a login or code. */
static bool is_name(const char *word)
{
    return *word && *word != '-' && !strpbrk(word, "=:@?&;|$`'\"(){}<>\\");
}

static const struct program *program_named(const char *word)
{
    const char *slash = strrchr(word, '/');
    for (size_t i = 0; i < RF_COUNT(programs) && is_name(word); i++)
        if (matches(programs[i].names, slash ? slash + 1 : word))
            return &programs[i];
    return &plain_program;
}

struct walk {
    char *rest; /* of a copy of the command, which is cut into words */
    char *kept;
    enum rf_launcher launcher;
};

/* "" past the end. */
static const char *next_word(struct walk *walk)
{
    const char *word = strtok_r(NULL, " \t\n", &walk->rest);
    return word ? word : "";
}

/* Returns the program that the word names. */
static const struct program *keep(struct walk *walk, const char *word)
{
    const struct program *program = program_named(word);
    rf_append(walk->kept, RF_COMMAND_BYTES, " ", word);
    if (program->launcher > walk->launcher)
        walk->launcher = program->launcher;
    return program;
}

static const struct program *take_module(struct walk *walk, const char *name)
{
    keep(walk, "-m");
    return matches("+([[:alnum:]_.])", name) ? keep(walk, name) : &plain_program;
}

/* After an option or an assignment, any word may be a value, or a part of one that had spaces. So
 * it must show by its own form that it is a program. */
static const struct program *find_wrapped(struct walk *walk, const struct program *wrapper,
                                          bool is_in_doubt)
{
    for (const char *word; *(word = next_word(walk));) {
        const bool is_evident =
            program_named(word) != &plain_program || matches("*.@(py|sh|jl|R)", word);
        if (wrapper->launcher == RF_LOCAL_LAUNCHER && matches("@(-m|--module)", word))
            return take_module(walk, next_word(walk));
        if (!is_in_doubt && matches("@(run|launch|exec)", word))
            keep(walk, word);
        else if (is_name(word) && (is_evident || (!is_in_doubt && !matches("[0-9]*", word))))
            return keep(walk, word);
        else if (is_name(word) && matches("./*", word))
            return &plain_program; /* it may be the program, with its arguments to follow */
        else
            is_in_doubt = true;
    }
    return &plain_program;
}

/* An option that is not known here may take code, as -c and -e do, so it ends the search. */
static const struct program *find_script(struct walk *walk, enum role role)
{
    const char *const switches = role == PYTHON  ? "-+([bBdEiIOPqsSuv])"
                                 : role == SHELL ? "@(-+([eluvx])|--login)"
                                                 : "--@(project|threads)=+([[:alnum:]@./_-])";
    const char *word = next_word(walk);
    for (; matches(switches, word) || (role == PYTHON && matches("-[WX]*", word));
         word = next_word(walk))
        if (matches("-[WX]", word))
            next_word(walk);
    if (role == PYTHON && matches("-*([bBdEiIOPqsSuv])m*", word))
        return take_module(walk, strchr(word, 'm')[1] ? strchr(word, 'm') + 1 : next_word(walk));
    if (role != INTERPRETER && matches("-*([a-zA-Z])c", word)) {
        keep(walk, "-c");
        return &plain_program;
    }
    return is_name(word) ? keep(walk, word) : &plain_program;
}

/* Cuts `text` into words. */
static enum rf_launcher walk_through(char *text, char kept[RF_COMMAND_BYTES])
{
    struct walk walk = {.kept = kept};
    kept[0] = '\0';
    const char *first = strtok_r(text, " \t\n", &walk.rest);
    if (!first)
        return RF_NO_LAUNCHER;
    /* A shell would take it for an assignment, and a URL may hold a password. */
    const struct program *program = matches("@(+([!/])=*|*://*)", first)
                                        ? find_wrapped(&walk, &plain_program, true)
                                        : keep(&walk, first);
    while (program->role != PLAIN)
        program = program->role == WRAPPER ? find_wrapped(&walk, program, false)
                                           : find_script(&walk, program->role);
    return walk.launcher;
}

void rf_command_brief(const char *command, char out[RF_COMMAND_BYTES])
{
    char copy[RF_COMMAND_BYTES];
    RF_COPY(copy, command);
    walk_through(copy, out);
}

void rf_run_drop_arguments(struct rf_run *run)
{
    /* Nsight Compute gives only a path, which may have spaces in it. */
    const bool has_paths = run->source && strcmp(run->source, "import") == 0 &&
                           !(run->mode && strcmp(run->mode, "nvprof") == 0);
    RF_EACH (p, run->processes, run->process_count) {
        if (!p->command || (has_paths && !strstr(p->command, " -")))
            continue;
        char brief[RF_COMMAND_BYTES];
        rf_command_brief(p->command, brief);
        p->command = rf_arena_shared_text(&run->arena, brief);
    }
}

/* A cluster's launcher may also stand behind a wrapper that is not known here, or open a shell's
 * code. To miss one would lose the other hosts' ranks, and its name is seldom an operand. */
static bool names_cluster_launcher(const char *const *command)
{
    for (const char *before = ""; *command && !matches("*.py", *command); before = *command++) {
        char word[RF_COMMAND_BYTES];
        RF_FORMAT(word, "%.*s", (int)strcspn(*command, " "), *command);
        if (program_named(word)->launcher == RF_CLUSTER_LAUNCHER && !matches("--?*", before))
            return true;
    }
    return false;
}

enum rf_launcher rf_launcher_of(const char *const *command)
{
    char text[16 * RF_COMMAND_BYTES] = "";
    char kept[RF_COMMAND_BYTES];
    for (const char *const *word = command; *word; word++)
        RF_APPEND(text, " ", *word);
    return names_cluster_launcher(command) ? RF_CLUSTER_LAUNCHER : walk_through(text, kept);
}
