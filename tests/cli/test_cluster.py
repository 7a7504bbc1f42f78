"""Several devices, and several ranks, on two PoCL devices."""

import json
import shutil
import socket
import subprocess
from typing import Optional

import slurm
from curves import write_rows
from harness import CLSWEEP, ROOT, Argument, CommandTest, environment
from layered import LayerTest, sweep_words

TWO = {"POCL_DEVICES": "pthread basic"}
ONE = {"POCL_DEVICES": "pthread"}
SMALL = ["--kernel", "add", "--width", "4", "--unroll", "1", "--size", "256KiB", "--groups", "1,2",
         "--group-size", "16", "--samples", "5"]
HOST = socket.gethostname()


def srun_task(rank: int, local: int, tasks_per_node: str, node: int = 0, tasks: int = 2) -> dict[str, str]:
    """As the OUTPUT ENVIRONMENT VARIABLES of srun(1) have them."""
    return {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_PROCID": str(rank), "SLURM_LOCALID": str(local),
            "SLURM_NODEID": str(node), "SLURM_STEP_NUM_TASKS": str(tasks), "SLURM_STEP_TASKS_PER_NODE": tasks_per_node}


class ClusterTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        listed = json.loads(self.clsweep("devices", "--json", env=TWO).stdout)["devices"]
        self.first, self.second = (device["name"] for device in listed)

    def sweep(self, output: str, variables: dict[str, str], *options: str, exit_code: int = 0) -> str:
        return self.clsweep("sweep", *SMALL, *options, "-o", output, env=variables, exit_code=exit_code).stderr

    def measured(self) -> dict[str, list[str]]:
        """The devices in each CSV, all of whose points must be there and right."""
        found = {}
        for path in self.dir.rglob("*.csv"):
            rows = self.rows(path)
            found[path.stem] = sorted({row["device"] for row in rows})
            self.assertEqual([row["status"] for row in rows], ["ok"] * 2 * len(found[path.stem]))
        return found

    def launch(self, *command: Argument, env: Optional[dict[str, str]] = None) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(list(map(str, command)), cwd=self.dir, env=environment({**TWO, **(env or {})}),
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              timeout=600, check=False)


class AllDevices(ClusterTest):
    def check(self, *options: str) -> None:
        self.sweep("both.csv", TWO, "-d", "all", *options)
        self.sweep("100%%-%d.csv", TWO, "-d", "all", *options)
        self.assertEqual(self.measured(), {"both": sorted([self.first, self.second]), "100%-0": [self.first],
                                           "100%-1": [self.second]})

    def test_one_after_another(self) -> None:
        self.check()

    def test_concurrent(self) -> None:
        self.check("--concurrent")


class LauncherVariables(ClusterTest):
    def test_slurm_on_unequal_nodes(self) -> None:
        self.sweep("%h-%d-%r.csv", {**TWO, **srun_task(10, 1, "3(x3),2", node=3, tasks=11)})
        self.assertEqual(self.measured(), {f"{HOST}-1-10": [self.second]})
        error = self.sweep("%r.csv", {**TWO, **srun_task(6, 0, "3(x3),2", node=2, tasks=11)}, exit_code=2)
        self.assertIn(f"3 ranks run on {HOST} but only 2 devices", error)

    def test_mpich_and_intel_mpi_win_over_the_slurm_step_of_their_daemon(self) -> None:
        hydra = {"PMI_RANK": "3", "PMI_SIZE": "4", "MPI_LOCALRANKID": "1", "MPI_LOCALNRANKS": "2"}
        self.sweep("%r.csv", {**TWO, **srun_task(1, 0, "1(x2)", node=1), **hydra})
        self.assertEqual(self.measured(), {"3": [self.second]})

    def test_the_processes_that_offload_starts_keep_the_device_of_their_rank(self) -> None:
        result = self.clsweep("offload", "--workload", "add", "--elements", 3600, "--measure-to", 3600, "--json",
                              env={**TWO, **srun_task(1, 1, "2")})
        found = json.loads(result.stdout)
        self.assertEqual((found["device"]["name"], found["workloads"][0]["status"]), (self.second, "ok"))

    def test_a_batch_script_and_the_shell_of_salloc_are_no_ranks(self) -> None:
        for name, step in (("batch", ""), ("shell", "4294967290")):
            self.sweep(f"{name}.csv", {**TWO, **srun_task(0, 0, "4", tasks=4), "SLURM_STEP_ID": step}, "-d", "1")
        self.assertEqual(self.measured(), {"batch": [self.second], "shell": [self.second]})

    def test_a_rank_alone_on_its_node_can_take_every_device(self) -> None:
        self.sweep("%h.csv", {**TWO, **srun_task(1, 0, "1(x2)", node=1)}, "-d", "all")
        self.assertEqual(self.measured(), {HOST: sorted([self.first, self.second])})

    def test_a_launcher_that_hides_the_other_devices(self) -> None:
        ways = ({"SLURM_GPUS_PER_TASK": "1"}, {"CUDA_VISIBLE_DEVICES": "0", "SLURM_GPUS_ON_NODE": "4"},
                {"ROCR_VISIBLE_DEVICES": "3"})
        for local, way in enumerate(ways, 1):
            self.sweep("%d.csv", {**ONE, **srun_task(local, local, "4", tasks=4), **way})
        self.assertEqual(sorted(self.measured()), ["1", "2", "3"])

    def test_ranks_that_would_share_one_device_are_refused(self) -> None:
        for way in ({}, {"CUDA_VISIBLE_DEVICES": "0", "SLURM_GPUS_ON_NODE": "1"}, {"SLURM_GPU_BIND": "none"},
                    {"CUDA_VISIBLE_DEVICES": "0", "SLURM_NTASKS_PER_GPU": "2"}):
            with self.subTest(way):
                error = self.sweep("%r.csv", {**ONE, **srun_task(0, 0, "2"), **way}, exit_code=2)
                self.assertIn("one rank for each device", error)
        self.assertEqual(self.measured(), {})

    def test_a_name_that_ranks_would_share_is_refused(self) -> None:
        two_nodes = {**TWO, **srun_task(0, 0, "2(x2)", tasks=4)}
        for name in ("x.csv", "%h.csv", "%d.csv", "%%r.csv"):
            self.assertIn("put %r, or %h and %d", self.sweep(name, two_nodes, exit_code=2))
        self.assertIn("write %%", self.sweep("90%.csv", TWO, exit_code=2))
        self.assertEqual(self.measured(), {})

    def test_a_garbled_variable_is_named(self) -> None:
        self.assertIn("SLURM_STEP_TASKS_PER_NODE", self.sweep("%r.csv", srun_task(0, 0, "two"), exit_code=2))


class OneAddress(LayerTest):
    """Four like devices that all give the same PCI address."""

    FOUR = {"POCL_DEVICES": "pthread pthread pthread pthread"}

    def check(self, persona: str, variables: list[dict[str, str]], slow_id: str, *words: str) -> None:
        """Each sweep gives its real identity, and then known figures: the third device's are a fifth lower."""
        for rank, its_own in enumerate(variables):
            self.clsweep(*sweep_words(f"{rank}-%r.csv", groups=1, samples=1), *(word.format(rank) for word in words),
                         env={**self.layer(persona=persona), **its_own})
            [path] = self.dir.glob(f"{rank}-*.csv")
            write_rows(path, [{**row, "bandwidth_gbps": 80 if rank == 2 else 100} for row in self.rows(path)])
        fleet = json.loads(self.clsweep("fleet", *self.dir.glob("*.csv"), "--json", exit_code=1).stdout)
        self.assertEqual([len(model["devices"]) for model in fleet["models"]], [4])
        self.assertEqual({found["device_id"]: found["problems"] for found in fleet["findings"]}, {slow_id: ["slow"]})

    def test_slurm_shows_each_rank_its_own_as_number_0(self) -> None:
        self.check("mi300a", [{**srun_task(rank, rank, "4", tasks=4), "ROCR_VISIBLE_DEVICES": "0"}
                              for rank in range(4)], "0000:c3:00.0#2")

    def test_open_mpi(self) -> None:
        self.check("mi300a", [{**self.FOUR, "OMPI_COMM_WORLD_RANK": f"{rank}", "OMPI_COMM_WORLD_LOCAL_RANK": f"{rank}",
                               "OMPI_COMM_WORLD_SIZE": "4", "OMPI_COMM_WORLD_LOCAL_SIZE": "4"} for rank in range(4)],
                   "0000:c3:00.0#2")

    def test_pals_on_the_stacks_of_intel_cards(self) -> None:
        ranks = [{**self.FOUR, "PALS_RANKID": f"{2 * rank + 1}", "PALS_LOCAL_RANKID": f"{rank}", "PALS_LOCAL_SIZE": "4"}
                 for rank in range(4)]
        self.check("ponte_vecchio", ranks, "0000:4e:00.0#2")
        self.assertIn("put %r", self.clsweep(*sweep_words("%d.csv"), env=ranks[0], exit_code=2).stderr)

    def test_flux_within_a_slurm_step(self) -> None:
        self.check("mi300a", [{**self.FOUR, **srun_task(1, 0, "1(x2)", node=1), "FLUX_TASK_RANK": f"{4 + rank}",
                               "FLUX_TASK_LOCAL_ID": f"{rank}", "FLUX_JOB_SIZE": "8", "FLUX_JOB_NNODES": "2"}
                              for rank in range(4)], "0000:c3:00.0#2")

    def test_one_after_another_with_no_launcher(self) -> None:
        self.check("mi300a", [self.FOUR] * 4, "0000:c3:00.0#2", "-d", "{}")

    def test_one_after_another_behind_a_mask(self) -> None:
        for stack in range(2):
            (self.dir / f"sys/bus/pci/devices/0000:4e:00.0/drm/card0/gt/gt{stack}/id").mkdir(parents=True)
        self.check("ponte_vecchio", [{"ZE_AFFINITY_MASK": f"{rank}"} for rank in range(4)], "0000:4e:00.0#2/0")


class RealLaunchers(ClusterTest):
    def mpirun(self, ranks: int) -> "subprocess.CompletedProcess[str]":
        if not shutil.which("ompi_info"):
            self.missing("Open MPI")
        return self.launch("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca",
                           "oob_tcp_if_include", "lo", "-n", ranks, CLSWEEP, "sweep", *SMALL, "-o", "%h-%d-%r.csv")

    def test_open_mpi(self) -> None:
        result = self.mpirun(2)
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertEqual(self.measured(), {f"{HOST}-0-0": [self.first], f"{HOST}-1-1": [self.second]})

    def test_open_mpi_with_more_ranks_than_devices(self) -> None:
        result = self.mpirun(3)
        self.assertEqual(result.returncode, 2, result.stdout)
        self.assertIn("mpirun -N 2", result.stdout)
        self.assertEqual(self.measured(), {})

    def test_the_batch_script_under_slurm(self) -> None:
        if not slurm.installed():
            self.missing("Slurm")
        with slurm.running(self.dir / "slurm") as variables:
            result = self.launch("sbatch", "--wait", "--ntasks-per-node=2", ROOT / "scripts" / "sweep.sbatch", *SMALL,
                                 env={**variables, "CLSWEEP": str(CLSWEEP)})
            log = "".join(path.read_text() for path in self.dir.glob("clsweep-*.log"))
            self.assertEqual(result.returncode, 0, result.stdout + log)
            crowded = self.launch("srun", "--ntasks=3", CLSWEEP, "sweep", *SMALL, "-o", "%r.csv", env=variables)
        self.assertEqual(self.measured(), {f"{HOST}-0": [self.first], f"{HOST}-1": [self.second]})
        self.assertEqual(crowded.returncode, 2, crowded.stdout)
        self.assertIn("--ntasks-per-node=2", crowded.stdout)
