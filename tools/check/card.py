#!/usr/bin/env python3
"""Says which card the driver offers first, without rafter, whose failure must not cost the rest.

Prints JSON. Exits 77 without a GPU.
"""

import ctypes
import json

from workloads import Driver

CAPABILITY_ATTRIBUTES = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR


def main() -> None:
    driver = Driver()
    name = ctypes.create_string_buffer(256)
    driver.call("cuDeviceGetName", name, len(name), 0)
    parts = [ctypes.c_int() for _ in CAPABILITY_ATTRIBUTES]
    for part, attribute in zip(parts, CAPABILITY_ATTRIBUTES, strict=True):
        driver.call("cuDeviceGetAttribute", ctypes.byref(part), attribute, 0)
    capability = ".".join(str(part.value) for part in parts)
    print(json.dumps({"name": name.value.decode(), "compute_capability": capability}))


if __name__ == "__main__":
    main()
