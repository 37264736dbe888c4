/* An imported run's `mode` names what wrote the file. */
#ifndef RF_RUN_PROFILERS_H
#define RF_RUN_PROFILERS_H

#define RF_MODE_NCU "Nsight Compute"
#define RF_MODE_NSYS "Nsight Systems"
#define RF_MODE_NVPROF "nvprof"
#define RF_MODE_OWN_TABLE "own table"

#endif
