#include "base/job_rank.h"
#include "run/command_line.h"
#include "support/support.h"

SUITE(command_line);

Test(command_line, only_the_program_and_its_script_are_kept)
{
    const char *const cases[][2] = {
        {"./train steps --hf-token=SECRET --db postgres://u:SECRET@db/x", "./train"},
        {"/opt/bin/serve SECRET", "/opt/bin/serve"},
        {"./app SECRET.py", "./app"},
        {"/usr/bin/python3.12 -u -X faulthandler train.py --key SECRET",
         "/usr/bin/python3.12 train.py"},
        {"python /venv/bin/vllm serve --api-key SECRET", "python /venv/bin/vllm"},
        {"python -m pkg.train SECRET.py", "python -m pkg.train"},
        {"python -umpkg SECRET", "python -m pkg"},
        {"python -c login('SECRET')", "python -c"},
        {"python -uc SECRET", "python -c"},
        {"python -cSECRET", "python"},
        {"python - SECRET", "python"},
        {"python https://u:SECRET@host/train.py", "python"},
        {"sh -c TOKEN=SECRET python train.py", "sh -c"},
        {"bash -s SECRET", "bash"},
        {"bash -eu run.sh SECRET", "bash run.sh"},
        {"perl -e SECRET", "perl"},
        {"julia --project=. solve.jl SECRET", "julia solve.jl"},
        {"env TOKEN=SECRET python train.py SECRET", "env python train.py"},
        {"env PHRASE=two SECRET ./app SECRET.py", "env"},
        {"TOKEN=SECRET python train.py", "python train.py"},
        {"PHRASE=two SECRET ./app", ""},
        {"https://u:SECRET@host/x SECRET", ""},
        {"torchrun --rdzv-id SECRET --nproc-per-node 8 train.py SECRET", "torchrun train.py"},
        {"torchrun --standalone -m pkg SECRET", "torchrun -m pkg"},
        {"python -m torch.distributed.run --nnodes=2 train.py SECRET",
         "python -m torch.distributed.run train.py"},
        {"srun --export=ALL,KEY=SECRET -n 8 python train.py SECRET", "srun python train.py"},
        {"srun -l app SECRET", "srun"},
        {"mpirun -x KEY=SECRET.sh app SECRET", "mpirun"},
        {"accelerate launch --config_file SECRET train.py SECRET", "accelerate launch train.py"},
        {"uv run https://SECRET@host/a.py", "uv run"},
        {"nohup ./app SECRET", "nohup ./app"},
        {"", ""},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        char brief[RF_COMMAND_BYTES];
        char again[RF_COMMAND_BYTES];
        rf_command_brief(cases[i][0], brief);
        cr_expect_str_eq(brief, cases[i][1], "'%s' gave '%s'", cases[i][0], brief);
        rf_command_brief(brief, again);
        cr_expect_str_eq(again, brief, "a saved run's '%s' opens as '%s'", brief, again);
    }
}

Test(command_line, a_launcher_counts_only_where_it_is_run)
{
    const struct {
        const char *words[8];
        enum rf_launcher launcher;
    } cases[] = {
        {{"python", "train.py", "--config", "deepspeed.json"}, RF_NO_LAUNCHER},
        {{"python", "train.py", "--strategy", "deepspeed"}, RF_NO_LAUNCHER},
        {{"python", "train.py", "srun"}, RF_NO_LAUNCHER},
        {{"python", "accelerate.py"}, RF_NO_LAUNCHER},
        {{"./app", "--launcher", "mpirun", "logs/srun.log", "accelerate"}, RF_NO_LAUNCHER},
        {{"/venv/bin/torchrun", "train.py"}, RF_LOCAL_LAUNCHER},
        {{"env", "A=1", "python", "-m", "torch.distributed.launch"}, RF_LOCAL_LAUNCHER},
        {{"uv", "run", "--frozen", "accelerate", "launch"}, RF_LOCAL_LAUNCHER},
        {{"mpiexec.hydra", "-n", "2", "./app"}, RF_CLUSTER_LAUNCHER},
        {{"./wrapper", "mpirun.openmpi", "./app"}, RF_CLUSTER_LAUNCHER},
        {{"sh", "-c", "srun -n 2 ./app"}, RF_CLUSTER_LAUNCHER},
        {{"srun", "torchrun", "train.py"}, RF_CLUSTER_LAUNCHER},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        cr_expect_eq(rf_launcher_of(cases[i].words), cases[i].launcher, "case %zu", i);
}

Test(command_line, a_very_long_word_is_no_launcher)
{
    const char *word = text_of("%08000d!", 0);
    cr_assert_eq(rf_launcher_of((const char *const[]){word, NULL}), RF_NO_LAUNCHER);
    cr_assert_eq(rf_launcher_of((const char *const[]){"python", "-m", word, NULL}), RF_NO_LAUNCHER);
}

static void set_pair(const char *rank_name, const char *rank, const char *size_name,
                     const char *size)
{
    cr_assert(setenv(rank_name, rank, 1) == 0 && setenv(size_name, size, 1) == 0);
}

Test(command_line, the_largest_job_in_the_environment_is_the_real_one)
{
    set_pair("SLURM_PROCID", "0", "SLURM_STEP_NUM_TASKS", "1");
    set_pair("PMI_RANK", "0", "PMI_SIZE", "1");
    set_pair("RANK", "0", "WORLD_SIZE", "1");
    cr_assert(!rf_rank_has_peers(rf_rank_from_environment()), "an interactive shell is no job");
    set_pair("SLURM_PROCID", "3", "SLURM_STEP_NUM_TASKS", "8");
    cr_assert(rf_rank_from_environment().rank == 3 && rf_rank_from_environment().ranks == 8);
    set_pair("RANK", "5", "WORLD_SIZE", "8");
    cr_assert_eq(rf_rank_from_environment().rank, 5, "among equals, the innermost");
}
