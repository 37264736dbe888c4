/* An imported run's `mode` names what wrote the file. */
#pragma once

#define RF_MODE_NCU "Nsight Compute"
#define RF_MODE_NSYS "Nsight Systems"
#define RF_MODE_NVPROF "nvprof"
#define RF_MODE_TORCH_TABLE "torch.profiler's table"
#define RF_MODE_OWN_TABLE "own table"
