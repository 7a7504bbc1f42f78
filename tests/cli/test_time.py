"""The account of a program's time, its trace and its waste. Kinds and counts are held here, and times in bench/."""

import json
import re

from harness import BUILD, CommandTest

WASTEFUL = BUILD / "tests/clients/client_wasteful"
HASHED = ("--kernel", "none")  # Transfers are hashed, but no kernel is saved.


class Time(CommandTest):
    def capture(self, *case, options=HASHED, program=(WASTEFUL,), **more):
        self.clsweep("capture", "-o", "out", "--force", *options, "--", *program, *case, **more)
        self.account = {row["activity"]: row for row in self.rows("out/account.csv")}
        self.waste = {row["kind"]: row for row in self.rows("out/waste.csv")}
        [self.program] = self.rows("out/program.csv")
        for table in (self.account.values(), self.rows("out/timeline.csv")):
            self.assertAlmostEqual(sum(float(row["seconds"]) for row in table) / float(self.program["wall_seconds"]),
                                   1, places=4)

    def test_each_kind_of_waste_is_named_with_its_calls_and_its_place(self):
        for case, kind, calls in ((("round_trip", 16, 30), "round_trip", 29),
                                  (("new_buffers", 16, 30), "round_trip", 29),
                                  (("unchanged_upload", 16, 40), "unchanged_upload", 40),
                                  (("rebuild", 1, 8), "rebuild", 8),
                                  (("reallocation", 33, 4000), "reallocation", 3999)):
            with self.subTest(case):
                self.capture(*case)
                self.assertEqual(int(self.waste[kind]["calls"]), calls)
                source = (self.dir / self.waste[kind]["file"]).read_text().splitlines()
                self.assertRegex(source[int(self.waste[kind]["line"]) - 1], r"clEnqueueWrite|clCreateBuffer|clBuild")
                self.assertNotIn("pageable", self.waste)

    def test_frequent_waits_need_no_hashes_and_anonymous_names_nothing(self):
        self.capture("frequent_waits", 1, 10000, options=("--top", 0, "--anonymous"))
        self.assertIn("frequent_waits", self.waste)
        self.assertEqual((self.program["read_digest"], self.account["kernels"]["calls"]), ("", "10000"))
        for path in (self.dir / "out").iterdir():
            self.assertNotIn("wasteful", path.read_text())

    def test_uploads_that_are_needed_are_no_waste(self):
        self.capture("needed", 4, 20)
        self.assertFalse(self.waste.keys() & {"round_trip", "unchanged_upload", "pageable"})

    def test_bytes_for_another_device_are_no_waste(self):
        self.capture("two_devices", 8, 20, env={"POCL_DEVICES": "pthread pthread"})
        self.assertFalse(self.waste.keys() & {"round_trip", "unchanged_upload"})

    def test_waits_for_the_hosts_own_work_are_no_waste(self):
        self.capture("host_steps", 1, 200, options=("--top", 0))
        self.assertNotIn("frequent_waits", self.waste)

    def test_transfers_of_shared_memory_are_counted(self):
        self.capture("shared_memory", 1, 0, exit_code=2)
        self.assertEqual([int(self.account[name]["bytes"]) >> 20 for name in ("upload", "download", "device_copy")],
                         [4, 3, 1])
        self.assertEqual([self.program[key] for key in ("reads", "unhashed_reads", "untimed_commands")],
                         ["3", "0", "0"])

    def test_every_kind_of_transfer_of_every_thread_and_process_is_counted_and_traced(self):
        self.capture(program=("sh", "-c", '"$0" every_kind 1 0 & "$0" every_kind 1 0; wait', WASTEFUL), exit_code=2)
        self.assertEqual([int(self.account[name]["bytes"]) >> 20 for name in ("upload", "download", "device_copy")],
                         [8, 10, 6])
        self.assertEqual([self.program[key] for key in ("reads", "unhashed_reads", "untimed_commands")],
                         ["10", "0", "0"])
        events = json.loads((self.dir / "out/trace.json").read_text())["traceEvents"]
        tracks = {(event["pid"], event["tid"]): event["args"]["name"] for event in events if event["ph"] == "M"}
        self.assertEqual(len({process for process, _ in tracks}), 2)
        self.assertLessEqual({"Thread 3", "Queue 3"}, {re.match(r"\w+ \d+", name)[0] for name in tracks.values()})
        ends = dict.fromkeys(tracks, 0)
        for event in (event for event in events if event["ph"] == "X"):
            self.assertGreaterEqual(event["ts"] + 1e-4, ends[event["pid"], event["tid"]])
            ends[event["pid"], event["tid"]] = event["ts"] + event["dur"]

    def test_the_digest_is_that_of_the_bytes(self):
        digests = []
        for case in (("pageable", 1, 3), ("pageable", 1, 3, "mended"), ("round_trip", 1, 3)):
            self.capture(*case)
            digests.append(self.program["read_digest"])
        self.assertEqual(digests[0], digests[1])
        self.assertNotEqual(digests[0], digests[2])

    def test_a_program_that_is_killed_in_a_wait_or_launches_nothing_has_an_account(self):
        self.capture("killed", 1, 0, exit_code=137)
        self.assertEqual((self.program["signal"], self.program["untimed_commands"]), ("Killed", "1"))
        last = self.rows("out/timeline.csv")[-1]
        self.assertEqual(last["activity"], "kernels")
        self.capture("no_kernel", 1, 0, exit_code=2)
        self.assertEqual((self.account["upload"]["calls"], self.account["build"]["calls"]), ("2", "1"))
        self.assertFalse((self.dir / "out/kernels.csv").exists())

    def test_a_file_of_the_users_is_not_replaced(self):
        (self.dir / "out").mkdir()
        (self.dir / "out/trace.json").write_text('{"traceEvents": []}')
        self.assertIn("trace.json", self.clsweep("capture", "-o", "out", "--force", "--", "true", exit_code=2).stderr)
        self.assertEqual((self.dir / "out/trace.json").read_text(), '{"traceEvents": []}')
