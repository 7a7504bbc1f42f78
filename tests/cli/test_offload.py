"""offload, at small sizes."""

import json

from layered import LayerTest

SMALL = ["offload", "--elements", 3600, "--repeats", 3, "--measure-to", 3600]


class Offload(LayerTest):
    def test_all_four_agree_with_the_host_and_know_that_the_device_is_the_host(self):
        studies = json.loads(self.clsweep(*SMALL, "--json", "-o", "x.csv").stdout)["workloads"]
        self.assertEqual([(study["workload"], study["status"]) for study in studies],
                         [(workload, "ok") for workload in ("add", "expsin", "rank1", "jacobi")])
        for study in studies:
            ways = study["ways"]
            self.assertIn("host's own CPU", ways["once"]["verdict"])
            self.assertGreater(ways["every_call"]["total_seconds"], ways["once"]["total_seconds"])
            self.assertGreater(ways["once"]["total_seconds"], ways["resident"]["total_seconds"])
            self.assertAlmostEqual(study["real"]["prediction_error"],
                                   ways["once"]["total_seconds"] / study["real"]["total_seconds"] - 1)
        self.assertEqual(len(studies[3]["reduction"]["iteration_seconds"]), 4)
        self.clsweep("report", "x.csv", "-o", "x.html")
        self.assertIn("expsin", (self.dir / "x.html").read_text())

    def test_a_size_that_does_not_fit_is_refused_beforehand(self):
        message = self.layered(["offload", "--workload", "add", "--elements", "1e8"], exit_code=2, persona="integrated").stderr
        self.assertIn("device memory", message)
        self.assertEqual(self.logged("buffer"), [])

    def test_a_device_without_fp64_skips_rank1(self):
        result = self.layered([*SMALL, "--workload", "rank1", "--json"], persona="arc")
        [study] = json.loads(result.stdout)["workloads"]
        self.assertEqual(study["status"], "skipped")
        self.assertIn("double precision", study["note"])

    def test_a_hang_ends_the_run(self):
        result, _ = self.until_hung([*SMALL, "--workload", "add"])
        self.assertRegex(result.stderr, "hung.*--timeout")
