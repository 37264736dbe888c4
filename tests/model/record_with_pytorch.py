"""Runs models and operators on the CPU, and writes into the current folder what PyTorch saw.

CASE.json is torch.profiler's trace, with a made-up kernel launched from each innermost operator.
cases.json has, for each case, the operations that FlopCounterMode counted for each operator, or the
bytes of the tensors that one operator took and gave.
"""

import json
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.utils import flop_counter

aten = torch.ops.aten
cases = {}


def add_launches(trace):
    events = trace["traceEvents"]
    operators = [event for event in events if event.get("cat") == "cpu_op"]
    operators.sort(key=lambda event: (event["ts"], -event["dur"]))
    for number, (event, following) in enumerate(zip(operators, operators[1:] + [None]), 1):
        if following and following["ts"] < event["ts"] + event["dur"]:
            continue
        middle = round(event["ts"] + event["dur"] / 2, 3)
        common = {"ph": "X", "ts": middle, "args": {"correlation": number, "device": 0}}
        host = {"pid": event["pid"], "tid": event["tid"], "dur": 0}
        events.append(common | host | {"cat": "cuda_runtime", "name": "cudaLaunchKernel"})
        # So slow that no rate is beyond the card.
        card = {"pid": 0, "tid": 7, "ts": middle + 1000 * number, "dur": 1000}
        events.append(common | card | {"cat": "kernel", "name": "made_up"})
    trace["deviceProperties"] = [{"id": 0, "name": "NVIDIA H100 80GB HBM3"}]


def write_trace(name, run):
    with torch.profiler.profile(record_shapes=True) as profile:
        result = run()
    path = Path(f"{name}.json")
    profile.export_chrome_trace(str(path))
    trace = json.loads(path.read_text())
    add_launches(trace)
    path.write_text(json.dumps(trace))
    return result


# FlopCounterMode has its formulas for attention only under the names of the GPU's operators.
CPU_ATTENTION = {
    aten._scaled_dot_product_flash_attention_for_cpu: (
        lambda *shapes, **_: flop_counter.sdpa_flop_count(*shapes[:3])
    ),
    aten._scaled_dot_product_flash_attention_for_cpu_backward: (
        lambda *shapes, **_: flop_counter.sdpa_backward_flop_count(*shapes[:4])
    ),
}


def count_operations(name, run, counted_as=None):
    write_trace(name, run)
    with flop_counter.FlopCounterMode(display=False, custom_mapping=CPU_ATTENTION) as counter:
        (counted_as or run)()
    counts = counter.get_flop_counts()["Global"]
    cases[name] = {"ops": {str(key).replace(".", "::"): ops for key, ops in counts.items()}}


def count_bytes(operator, *arguments, **keywords):
    name = f"bytes-{len(cases)}-{operator}"
    result = write_trace(name, lambda: getattr(aten, operator)(*arguments, **keywords))
    results = result if isinstance(result, tuple) else [result]
    tensors = [item for item in [*arguments, *results] if isinstance(item, torch.Tensor)]
    total = sum(tensor.untyped_storage().nbytes() for tensor in tensors)
    cases[name] = {"bytes": {f"aten::{operator}": total}}


def ones(*sizes, dtype=torch.float32, **keywords):
    return torch.ones(sizes, dtype=dtype, **keywords)


def both_passes(function, *inputs, **keywords):
    def run():
        result = function(*inputs, **keywords)
        (result[0] if isinstance(result, tuple) else result).sum().backward()

    return run


class Transformer(nn.Module):
    def __init__(self, is_causal):
        super().__init__()
        self.is_causal = is_causal
        self.embedding = nn.Embedding(101, 48)
        layer = nn.TransformerEncoderLayer(48, 4, 160, dropout=0, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2)
        self.head = nn.Linear(48, 101, bias=False)

    def forward(self, tokens):
        mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1])
        states = self.encoder(
            self.embedding(tokens), mask if self.is_causal else None, is_causal=self.is_causal
        )
        return functional.cross_entropy(self.head(states).flatten(0, 1), tokens.flatten())


def normed_convolution(channels, filters, size, stride=1):
    convolution = nn.Conv2d(channels, filters, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(filters))


class ResidualBlock(nn.Module):
    def __init__(self, channels, filters, stride):
        super().__init__()
        self.first = normed_convolution(channels, filters, 3, stride)
        self.second = normed_convolution(filters, filters, 3)
        self.shortcut = normed_convolution(channels, filters, 1, 2) if stride > 1 else nn.Identity()

    def forward(self, image):
        return (self.second(self.first(image).relu()) + self.shortcut(image)).relu()


def resnet18():
    layers = [normed_convolution(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    for channels, filters in [(64, 64), (64, 128), (128, 256), (256, 512)]:
        layers.append(ResidualBlock(channels, filters, filters // channels))
        layers.append(ResidualBlock(filters, filters, 1))
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 10))


def record_models():
    tokens = torch.randint(101, (3, 22))
    count_operations("transformer", both_passes(Transformer(False), tokens))
    count_operations("causal-transformer", both_passes(Transformer(True), tokens))
    under_autocast = torch.autocast("cpu", torch.bfloat16)(Transformer(False))
    count_operations("autocast-transformer", both_passes(under_autocast, tokens))
    count_operations("resnet", both_passes(resnet18(), torch.randn(2, 3, 50, 38)))


def record_convolutions():
    layers = {
        "strided": (nn.Conv2d(6, 8, (3, 5), (2, 3), (0, 2), (2, 1)), (17, 19)),
        "line": (nn.Conv1d(6, 4, 5, 2), (31,)),
        "volume": (nn.Conv3d(6, 4, 3, (1, 2, 2), 1), (5, 8, 9)),
        "transposed": (nn.ConvTranspose2d(6, 10, 4, 3, 1, 2), (7, 9)),
        "grouped": (nn.Conv2d(6, 9, 3, 2, groups=3), (11, 13)),
        "grouped-transposed": (nn.ConvTranspose2d(6, 9, 3, 2, groups=3), (5, 7)),
    }
    for name, (layer, sizes) in layers.items():
        count_operations(f"{name}-weights", both_passes(layer, ones(2, 6, *sizes)))
        layer.requires_grad_(False)
        image = ones(2, 6, *sizes, requires_grad=True)
        count_operations(f"{name}-input", both_passes(layer, image))


def record_attention():
    attend = functional.scaled_dot_product_attention
    query, key = ones(2, 8, 24, 16, requires_grad=True), ones(2, 2, 40, 16, requires_grad=True)
    for_each_head = key.repeat_interleave(4, 1).detach().requires_grad_()
    count_operations(
        "shared-keys",
        both_passes(attend, query, key, key, enable_gqa=True),
        counted_as=both_passes(attend, query, for_each_head, for_each_head),
    )

    # Tensors with no data let the GPU's operators run here.
    def no_data(*sizes):
        return ones(*sizes, dtype=torch.float16, device="meta", requires_grad=True)

    query, key, value = no_data(2, 4, 64, 32), no_data(2, 4, 96, 32), no_data(2, 4, 96, 16)
    for name, more in {"flash": (), "efficient": (None, True), "cudnn": (None, True)}.items():
        attend = getattr(aten, f"_scaled_dot_product_{name}_attention")
        values = value if name == "efficient" else key
        count_operations(name, both_passes(attend, query, key, values, *more))
        count_operations(f"causal-{name}", both_passes(attend, key, key, values, *more, 0.0, True))


def record_products():
    a, b = ones(3, 5, 7, requires_grad=True), ones(3, 7, 11, requires_grad=True)
    count_operations("bmm", both_passes(torch.matmul, a, b))
    count_operations("baddbmm", both_passes(torch.baddbmm, ones(11), a, b))
    fp8 = {"dtype": torch.float8_e4m3fn, "device": "meta"}
    operands = ones(32, 64, **fp8), ones(48, 64, **fp8).t(), *[ones(device="meta")] * 2
    count_operations("scaled", lambda: torch._scaled_mm(*operands, out_dtype=torch.bfloat16))


def record_bytes():
    half, whole = {"dtype": torch.bfloat16}, {"dtype": torch.int32}
    count_bytes("addmm", ones(11), ones(5, 7), ones(7, 11))
    count_bytes("addmv", ones(5), ones(5, 7), ones(7))
    count_bytes("_int_mm", ones(24, 8, dtype=torch.int8), ones(8, 16, dtype=torch.int8))
    image = ones(2, 6, 9, 11)
    count_bytes("convolution", image, ones(8, 3, 3, 3), ones(8), [2], [1], [1], False, [0], 2)
    count_bytes("convolution", image, ones(6, 4, 3, 2), None, [3, 2], [1, 0], [2], True, [1], 3)
    count_bytes("max_pool2d_with_indices", image, [3], [2], [1], [1], True)
    count_bytes("max_pool2d_with_indices", image, [2, 2], [], [1, 1], [1, 1], True)
    count_bytes("avg_pool2d", image, [3, 1])
    count_bytes("upsample_nearest2d", image, [18, 33])
    count_bytes("add", ones(4, 1, 6, **half), ones(5, 1))
    count_bytes("mul", ones(4, 6, **half), ones(4, 6, dtype=torch.float16))
    count_bytes("mul", ones(4, 6, **half), ones(dtype=torch.float64))
    count_bytes("mul", ones(6).expand(4, 6), ones(6, **whole))
    count_bytes("div", ones(4, 6, dtype=torch.int64), ones(6, **whole))
    count_bytes("lt", ones(4, 6), ones(6))
    count_bytes("where", ones(4, 1, dtype=torch.bool), ones(6, **half), ones(**half))
    count_bytes("add_", ones(4, 6, **half), ones(6))
    count_bytes("gelu_backward", ones(4, 6), ones(4, 6))
    count_bytes("native_dropout", ones(4, 6), 0.5, True)
    count_bytes("sum", image, [0, -1])
    count_bytes("argmax", image, 1)
    count_bytes("linalg_vector_norm", image, 2, [2])
    count_bytes("_softmax", image, 1, False)
    count_bytes("embedding_dense_backward", ones(5, 8), ones(5, dtype=torch.int64), 30, -1, False)
    count_bytes("index_select", image, 1, torch.arange(6).repeat(2))


torch.set_num_threads(1)
for record in record_models, record_convolutions, record_attention, record_products, record_bytes:
    record()
Path("cases.json").write_text(json.dumps(cases))
