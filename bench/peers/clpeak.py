"""clpeak's global bandwidth test, which reads an array as a sum does."""

import ctypes
import re
import shutil

from .contest import Absent, Entrant, Failed, Figures, output_of
from .ours import Device

BEST = "clpeak, best width"
CL_PLATFORM_NAME = 0x0902


def platform_names() -> list[str]:
    """In the order of the system's loader, which clpeak uses and clsweep may not."""
    try:
        loader = ctypes.CDLL("libOpenCL.so.1")
    except OSError as error:
        raise Absent(f"the system has no OpenCL loader ({error})") from error
    platforms = (ctypes.c_void_p * 64)()
    count = ctypes.c_uint()
    loader.clGetPlatformIDs(len(platforms), platforms, ctypes.byref(count))
    names = []
    for platform in platforms[:count.value]:
        name = ctypes.create_string_buffer(1024)
        loader.clGetPlatformInfo(ctypes.c_void_p(platform), CL_PLATFORM_NAME, ctypes.c_size_t(len(name)), name, None)
        names.append(name.value.decode(errors="replace").strip())
    return names


def entrant(device: Device) -> Entrant:
    if not shutil.which("clpeak"):
        raise Absent("clpeak is not in PATH")
    platforms = platform_names()
    if device.platform not in platforms:
        raise Absent(f"the system's OpenCL loader does not offer {device.platform}")

    def measure() -> Figures:
        text = output_of("clpeak", "-p", platforms.index(device.platform), "-d", device.place_in_platform,
                         "--global-bandwidth", "--use-event-timer")
        rates = re.findall(r"^\s*float\d*\s*:\s*([\d.]+)\s*$", text, re.MULTILINE)
        if not rates:
            raise Failed(f"no bandwidth in its output: {' '.join(text.split())}")
        return {BEST: max(map(float, rates))}

    return Entrant("clpeak", measure)
