#!/usr/bin/env python3
"""Trains GPT-2 small on random tokens, with BF16 autocast and AdamW.

Prints each step's seconds and loss as JSON. Exits 77 without PyTorch or a GPU.
"""

import argparse
import contextlib
import json
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from workloads import GRAPH_WARM_UPS, Row, captured, require, require_torch

torch = require("torch")
functional = torch.nn.functional

VOCABULARY = 50304  # GPT-2's 50,257, padded to a multiple of 64 as is usual
WIDTH = 768
HEADS = 12
SEQUENCE_TOKENS = 1024
TRACED_STEPS = 3
ROOM_BYTES_PER_SEQUENCE = 3 << 30  # what --fill leaves for training


@contextlib.contextmanager
def scope(name: str) -> Iterator[None]:
    """rafter sees NVTX's ranges, and torch.profiler its own."""
    with torch.cuda.nvtx.range(name), torch.profiler.record_function(name):
        yield


def new_block() -> Any:
    return torch.nn.ModuleDict(
        {
            "attention_norm": torch.nn.LayerNorm(WIDTH),
            "query_key_value": torch.nn.Linear(WIDTH, 3 * WIDTH),
            "attention_out": torch.nn.Linear(WIDTH, WIDTH),
            "mlp_norm": torch.nn.LayerNorm(WIDTH),
            "mlp_in": torch.nn.Linear(WIDTH, 4 * WIDTH),
            "mlp_out": torch.nn.Linear(4 * WIDTH, WIDTH),
        }
    )


def new_model(layers: int) -> Any:
    with torch.device("cuda"):
        model = torch.nn.ModuleDict(
            {
                "tokens": torch.nn.Embedding(VOCABULARY, WIDTH),
                "positions": torch.nn.Embedding(SEQUENCE_TOKENS, WIDTH),
                "blocks": torch.nn.ModuleList(new_block() for _ in range(layers)),
                "final_norm": torch.nn.LayerNorm(WIDTH),
            }
        )
    for parameter in model.parameters():
        if parameter.dim() == 2:
            torch.nn.init.normal_(parameter, std=0.02)
    return model


def through_block(block: Any, x: Any) -> Any:
    packed = block.query_key_value(block.attention_norm(x)).split(WIDTH, dim=-1)
    query, key, value = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in packed)
    attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
    x = x + block.attention_out(attended.transpose(1, 2).flatten(2))
    return x + block.mlp_out(functional.gelu(block.mlp_in(block.mlp_norm(x)), approximate="tanh"))


def loss_of(model: Any, x: Any, targets: Any) -> Any:
    logits = functional.linear(model.final_norm(x), model.tokens.weight)
    return functional.cross_entropy(logits.flatten(0, 1), targets.flatten())


def trainer(model: Any, form: str, sequences: int, last_loss: Any) -> Callable[[], None]:
    optimizer = torch.optim.AdamW(model.parameters(), 3e-4, fused=True, capturable=form == "graph")
    # The blocks share one compilation, which is much quicker than the whole model's.
    run_block = torch.compile(through_block) if form == "compiled" else through_block
    run_loss = torch.compile(loss_of) if form == "compiled" else loss_of

    def step() -> None:
        tokens = torch.randint(VOCABULARY, (sequences, SEQUENCE_TOKENS + 1), device="cuda")
        optimizer.zero_grad()
        # Autocast's cache does not work with graph capture.
        with scope("forward"), torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            x = model.tokens(tokens[:, :-1]) + model.positions.weight
            for block in model.blocks:
                x = run_block(block, x)
            loss = run_loss(model, x, tokens[:, 1:])
        with scope("backward"):
            loss.backward()
        with scope("optimizer"):
            optimizer.step()
        last_loss.copy_(loss.detach())

    return captured(torch, step, GRAPH_WARM_UPS) if form == "graph" else step


def seconds_of(step: Callable[[], None]) -> float:
    torch.cuda.synchronize()
    start_s = time.perf_counter()
    with scope("step"):
        step()
    torch.cuda.synchronize()
    return time.perf_counter() - start_s


def trace(step: Callable[[], None], file: str) -> None:
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=TRACED_STEPS, repeat=1)
    with torch.profiler.profile(schedule=schedule, record_shapes=True) as profiler:
        for _ in range(1 + TRACED_STEPS):
            seconds_of(step)
            profiler.step()
    profiler.export_chrome_trace(file)


def train(options: argparse.Namespace) -> Row:
    torch.manual_seed(0)
    model = new_model(options.layers)
    last_loss = torch.zeros((), device="cuda")
    step = trainer(model, options.form, options.batch, last_loss)
    result: Row = {"steps_s": [], "losses": []}
    for _ in range(options.steps):
        result["steps_s"].append(seconds_of(step))
        result["losses"].append(last_loss.item())
    if not all(map(math.isfinite, result["losses"])):
        sys.exit(f"the losses are {result['losses']}")
    if options.exact:
        words = (parameter.detach().view(torch.int32) for parameter in model.parameters())
        result["weights_checksum"] = sum(word.sum().item() for word in words)
    if options.trace:
        trace(step, options.trace)
    if options.ncu_step:
        torch.cuda.profiler.start()
        last_loss.fill_(1)  # ncu sets itself up at its first launch, which must not be scaled
        result["ncu_step_s"] = seconds_of(step)
        torch.cuda.profiler.stop()
    return result | {"parameters": sum(parameter.numel() for parameter in model.parameters())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=("eager", "compiled", "graph"))
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--layers", type=int, default=12)
    parser.add_argument("--batch", type=int, default=8, help="sequences of 1,024 tokens")
    parser.add_argument("--exact", action="store_true", help="with deterministic kernels only")
    parser.add_argument("--twice", action="store_true", help="to see whether the losses repeat")
    parser.add_argument("--fill", action="store_true", help="hold the rest of the card's memory")
    parser.add_argument("--trace", metavar="FILE", help="more steps, under torch.profiler")
    parser.add_argument(
        "--ncu-step", action="store_true", help="one more, for ncu --profile-from-start off"
    )
    options = parser.parse_args()
    if options.exact:
        os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"  # PyTorch insists on it
        torch.use_deterministic_algorithms(True)
        torch.utils.deterministic.fill_uninitialized_memory = False
    require_torch()
    spare_bytes = torch.cuda.mem_get_info()[0] - options.batch * ROOM_BYTES_PER_SEQUENCE
    held = torch.empty(max(spare_bytes, 0) * options.fill, dtype=torch.uint8, device="cuda")
    result = train(options)
    free_bytes, total_bytes = torch.cuda.mem_get_info()
    result |= {"held_bytes": held.nbytes, "allocated_share": 1 - free_bytes / total_bytes}
    if options.twice:
        result["again"] = train(options)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
