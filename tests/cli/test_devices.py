"""`clsweep devices`, the --device option, and what is known of each vendor's driver."""

import json
import shutil
from pathlib import Path
from typing import Any

from harness import Argument
from layered import LAYER_FOLDER, LayerTest, sweep_words

TWO_DEVICES = {"POCL_DEVICES": "pthread basic"}
SYSTEM_ICDS = Path("/etc/OpenCL/vendors")


class Vendors(LayerTest):
    def facts(self, keys: str, *words: str, **settings: Argument) -> list[Any]:
        [device] = json.loads(self.layered(["devices", "--json", *words], **settings).stdout)["devices"]
        return [device[key] for key in keys.split()]

    def test_a_cpu_shares_host_memory_and_has_no_gpu_vendor(self) -> None:
        self.assertEqual(self.facts("kind vendor shares_host_memory pin_gbps"), ["cpu", "other", True, None])

    def test_amd_gives_its_product_name_address_and_real_limits(self) -> None:
        self.assertEqual(
            self.facts("name pci_address max_workgroup_size max_work_items unit_name free_memory_bytes",
                       persona="mi210"),
            ["AMD Instinct MI210", "0000:c3:00.0", 1024, 2**32 - 1, "CUs", 68702699520 // 2])
        self.assertEqual(self.facts("name unit_name", persona="rx7900"), ["Radeon RX 7900 XTX", "WGPs"])

    def test_amd_says_nothing_of_ecc(self) -> None:
        self.assertEqual(self.facts("architecture ecc", persona="mi300x"), ["gfx942", None])

    def test_a_radeon_on_mesa_keeps_its_name_through_updates(self) -> None:
        for versions in ("navi14, LLVM 15.0.7, DRM 3.52, 6.3.9-arch1-1", "radeonsi, navi14, ACO, DRM 3.64, 7.0.0 (x)",
                         "NAVI14, DRM 3.42.0, 5.15.0, LLVM 12.0.1"):
            self.assertEqual(self.facts("name", persona="rx5500_mesa", name=f"Radeon (TM) RX ({versions})"),
                             ["Radeon (TM) RX (navi14)"])

    def test_sysfs_gives_the_pins_and_the_listing_says_what_it_lacks(self) -> None:
        node = self.dir / "sys/class/kfd/kfd/topology/nodes/1"
        (node / "mem_banks/0").mkdir(parents=True)
        (node / "properties").write_text(f"simd_count 416\ngfx_target_version 90010\nlocation_id {0xC300}\ndomain 1\n")
        (node / "mem_banks/0/properties").write_text("width 4096\nmem_clk_max 1600\n")
        self.assertRegex(self.layered(["devices"], persona="mi210").stdout,
                         r"1638 GB/s at the pins\n.*PCI 0001:c3:00.0\n +unknown +throttling: gpu_metrics is missing")
        properties = node / "properties"
        properties.write_text(properties.read_text().replace("90010", "120001"))
        listing = " ".join(self.layered(["devices"], persona="mi210").stdout.split())
        self.assertNotIn("at the pins", listing)
        self.assertRegex(listing, r"pin bandwidth: .* wrong bus width .*; give --pin-bandwidth")

    def test_the_chase_steps_by_lines_of_128_where_the_driver_says_less_or_nothing(self) -> None:
        for persona, architecture in (("mi210", "gfx90a"), ("apple", "")):
            self.layered(["memory", "--max-size", "4KiB", "-o", "out.csv", "--force"], persona=persona)
            [row] = self.rows("out.csv")
            self.assertEqual((row["stride_bytes"], row["architecture"], row["status"]), ("128", architecture, "ok"))

    def test_a_limit_just_under_4_gib_is_not_rounded_up(self) -> None:
        self.assertIn("arrays of up to 3.999 GiB", self.layered(["devices"], persona="arc").stdout)
        for words in (sweep_words(size="4GiB"), ["memory", "--max-size", "4GiB"]):
            self.assertRegex(self.layered(words, exit_code=2, persona="arc").stderr, r"4 GiB does not fit.* 3\.999 GiB")

    def test_nvml_gives_the_reasons_under_either_name_or_the_listing_says_so(self) -> None:
        self.layered(sweep_words(groups=1), persona="h100", nvml_reasons=4, nvml_reasons_by="Event")
        self.assertIn("throttled", self.rows("out.csv")[0]["flags"])
        self.assertEqual(self.facts("why_no_throttling", persona="h100", nvml_reasons_by="Throttle"), [None])
        self.assertIn("throttling: NVML", self.layered(["devices"], persona="h100", nvml_reasons_by="none").stdout)

    def test_intel_arc(self) -> None:
        self.assertEqual(self.facts("vendor fp64 unit_name max_workgroups max_buffer_bytes pci_address",
                                    persona="arc"),
                         ["intel", False, "EUs", 2**32 - 1, 2**32 - 8192, "0000:4e:00.0"])

    def test_only_nvidia_cards_are_looked_up_in_nvml(self) -> None:
        self.assertEqual(self.facts("pin_gbps inline_ptx", persona="arc"), [None, False])

    def test_apple(self) -> None:
        self.assertEqual(self.facts("vendor shares_host_memory uuid", persona="apple"), ["apple", True, None])

    def test_nvml_gives_pin_bandwidth_and_the_state_of_the_card(self) -> None:
        pin, *rest = self.facts("pin_gbps free_memory_bytes memory_clock_mhz power_limit_watts mig "
                                "other_processes inline_ptx unit_name", persona="h100", nvml_processes=2)
        self.assertAlmostEqual(pin, 3352.32)
        self.assertEqual(rest, [70 * 2**30, 2619, 700, False, 2, True, "SMs"])

    def test_a_mig_slice_has_no_pin_bandwidth(self) -> None:
        self.assertEqual(self.facts("mig pin_gbps free_memory_bytes", persona="h100", nvml_mig=1),
                         [True, None, None])

    def test_another_card_lends_no_figures(self) -> None:
        self.assertEqual(self.facts("pin_gbps mig", persona="h100", nvml_pci="0000:01:00.0"), [None, None])

    def test_anonymous_leaves_out_the_uuid(self) -> None:
        self.assertEqual(self.facts("uuid", persona="h100"), ["30313233-3435-3637-3839-616263646566"])
        self.assertEqual(self.facts("uuid", "--anonymous", persona="h100"), [None])

    def test_names_are_tidied_and_never_empty(self) -> None:
        self.assertEqual(self.facts("name", name="  "), ["unnamed cpu"])
        self.assertEqual(self.facts("name", name=" A\x1b[2JB\udcff "), ["A [2JB\ufffd"])

    def test_the_listing(self) -> None:
        listing = self.layered(["devices"], persona="h100").stdout
        for part in ("0  NVIDIA H100 80GB HBM3 (gpu, the default)", "132 SMs", "3352 GB/s", "PCI 0000:4e:00.0"):
            self.assertIn(part, listing)


class Choice(LayerTest):
    def chosen(self, wanted: str) -> list[str]:
        listing = json.loads(self.clsweep("devices", "--json", "-d", wanted, env=TWO_DEVICES).stdout)
        return [device["name"] for device in listing["devices"]]

    def test_by_index_kind_and_name(self) -> None:
        both = self.chosen("all")
        self.assertEqual(len(set(both)), 2)
        self.assertEqual(self.chosen("1"), both[1:])
        self.assertEqual(self.chosen(both[0][1:].upper()), both[:1])
        self.assertEqual(len(self.chosen("cpu")), 1)

    def test_unknown_and_ambiguous_names_list_the_choices(self) -> None:
        for wanted, cause in (("2", "no device"), ("-1", "no device"), ("voodoo", "no device"), ("a", "several")):
            with self.subTest(wanted):
                message = self.clsweep("devices", f"--device={wanted}", exit_code=2, env=TWO_DEVICES).stderr
                self.assertRegex(message, rf"^clsweep: [^\n]*{cause}[^\n]*0 \([^\n]*1 \([^\n]*\n$")

    def test_a_short_number_is_an_index_and_a_long_one_a_model(self) -> None:
        self.layered(["devices", "-d", "1"], exit_code=2, persona="h100")
        self.layered(["devices", "-d", "7900"], persona="rx7900")

    def test_no_gpu(self) -> None:
        self.assertIn("no gpu found", self.clsweep("devices", "-d", "gpu", exit_code=3).stderr)


class MissingDevices(LayerTest):
    def test_an_empty_first_platform_is_explained_and_passed_over(self) -> None:
        listing = json.loads(self.layered(["devices", "--json"], empty_first=1).stdout)
        self.assertEqual([device["index"] for device in listing["devices"]], [0])
        self.assertRegex(listing["advice"][0], "AMD.* has no devices.*/dev/kfd")

    def test_no_platform_says_what_to_install(self) -> None:
        message = self.clsweep("devices", exit_code=3, env={"OCL_ICD_VENDORS": str(self.dir)}).stderr
        self.assertIn("pocl-opencl-icd", message)
        self.assertIn("OCL_ICD_VENDORS", message)
        self.assertNotIn("rocm-opencl-icd", message, "Debian 12 has no such package")

    def test_a_folder_that_cuda_s_loader_passes_over_gets_its_slash(self) -> None:
        loader = self.cuda_loader()["LD_LIBRARY_PATH"]
        host = {**self.with_nvidia_library(), "LD_LIBRARY_PATH": f"{loader}:{self.dir}"}
        (self.dir / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        message = self.clsweep("devices", exit_code=3, env=host).stderr
        self.assertIn(f"export OCL_ICD_VENDORS={self.dir}/", message)
        self.assertNotIn("offers no GPU", message)
        self.clsweep("devices", env={**host, "OCL_ICD_VENDORS": f"{self.dir}/"})

    def with_nvidia_library(self) -> dict[str, str]:
        """A host on which NVIDIA's library loads and offers no platform, and only PoCL is registered."""
        if any("nvidia" in icd.read_text() for icd in SYSTEM_ICDS.glob("*.icd")):
            self.skipTest("this host has NVIDIA's own ICD file")
        shutil.copy(LAYER_FOLDER / "libnvidia-ml.so.1", self.dir / "libnvidia-opencl.so.1")
        shutil.copy(SYSTEM_ICDS / "pocl.icd", self.dir)
        return {"LD_LIBRARY_PATH": str(self.dir), "OCL_ICD_VENDORS": str(self.dir)}

    def test_an_unregistered_nvidia_library_gets_the_fix_for_both_loaders(self) -> None:
        listing = self.clsweep("devices", env=self.with_nvidia_library()).stdout
        self.assertIn("export OCL_ICD_FILENAMES=libnvidia-opencl.so.1", listing)
        self.assertIn("export OCL_ICD_VENDORS=libnvidia-opencl.so.1", listing)

    def test_the_cpu_is_not_measured_in_silence_while_a_gpu_is_hidden(self) -> None:
        host = self.with_nvidia_library()
        self.assertIn("OCL_ICD_FILENAMES", self.clsweep(*sweep_words(), env=host).stderr)
        self.assertNotIn("NVIDIA", self.clsweep(*sweep_words(device="cpu", force=""), env=host).stderr)

    def test_a_registered_nvidia_library_without_a_gpu_gets_other_advice(self) -> None:
        host = self.with_nvidia_library()
        (self.dir / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        listing = self.clsweep("devices", env=host).stdout
        self.assertIn("nvidia-smi", listing)
        self.assertNotIn("export", listing)


class SelfTest(LayerTest):
    def steps(self, exit_code: int, **settings: Argument) -> list[str]:
        output = self.layered(["devices", "--check", "--json"], exit_code=exit_code, **settings).stdout
        return [f"{step['step']} {step['status']}" for step in json.loads(output)["devices"][0]["check"]]

    def test_a_good_device(self) -> None:
        self.assertEqual(self.steps(0), ["build ok", "timer ok"] + ["results ok"] * 3)

    def test_a_bent_timer_and_no_double_are_told_but_are_no_failure(self) -> None:
        report = self.layered(["devices", "--check"], persona="apple").stdout
        self.assertRegex(report, r"(?s)^clsweep \d.*Apple M4.*host's clock will be used.*skipped: add double.*fp64")

    def test_wrong_results(self) -> None:
        self.assertEqual(self.steps(1, fault="drop")[2:], ["results wrong"] * 3)

    def test_a_lost_device(self) -> None:
        self.assertEqual(self.steps(3, fault="lose_device"), ["build ok", "timer ok", "results failed"])

    def test_a_failed_build_shows_its_log(self) -> None:
        report = self.layered(["devices", "--check"], exit_code=3, fault="build", source="KERNEL void").stdout
        self.assertRegex(report, r"build +failed: .*CL_BUILD_PROGRAM_FAILURE\n +error: .ran out")
        self.assertNotIn("\x1b", report)
