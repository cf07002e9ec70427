"""Counts through `pmusim stat` on the simulator, against values worked out from the workload."""
import json

from common import main
from stat_case import SimulatedCase, raw

NOT_COUNTED, NOT_SUPPORTED = "<not counted>", "<not supported>"


class Scaling(SimulatedCase):
    # Eight events on six counters: 960 ms is 30 whole rounds of the queue.
    RATES = {name: 1_000_000 * (i + 1) for i, name in enumerate(raw(8).split(","))}

    def test_a_multiplexed_count_scales_to_the_truth(self):
        rows = self.rows(f"-e {raw(8)} --duration 960ms", {"rates": self.RATES})
        self.assertEqual(self.column(rows, "count", "pcnt-running", "event-runtime"),
                         [(rate * 96 // 100, 75, 720_000_000) for rate in self.RATES.values()])

    def test_no_scale_gives_the_count_as_read(self):
        rows = self.rows(f"--no-scale -e {raw(8)} --duration 960ms", {"rates": self.RATES})
        self.assertEqual(self.column(rows, "count"), [rate * 72 // 100 for rate in self.RATES.values()])

    def test_count_times_enabled_above_64_bits_is_exact(self):
        rate, seconds = 123_456_789_012_347, 86_400
        rows = self.rows(f"-e {raw(8)} --duration 24h", {"rates": {"r11": rate}})
        self.assertNotEqual(int(float(rate * seconds)), rate * seconds)
        self.assertEqual(self.column(rows, "count", "pcnt-running", event="r11"), [(rate * seconds, 75)])

    def test_a_counter_or_its_truth_past_64_bits_is_warned_about(self):
        workload = {"rates": {"r11": 10 ** 18}}
        self.assertNotIn("overflow", self.stat("--accuracy -e r11 --duration 18s", workload))
        for options in "", "-I 10000", "-r 2", "--bpf-counters":
            self.assertIn("overflow: a counter passed 2^64", self.stat(f"{options} -e r11 --duration 20s", workload), options)
        self.assertIn("overflow: a true count", self.stat(f"--accuracy -e {raw(12)} --duration 20s", workload))

    def test_an_event_that_never_ran_has_no_number(self):
        rows = self.rows(f"--set nmi_watchdog=1 -e {{{raw(6)}}},cs --duration 1s")
        self.assertEqual(self.column(rows, "count", "pcnt-running")[:6], [(NOT_COUNTED, 0)] * 6)

    def test_a_true_zero_is_a_number(self):
        self.assertEqual(self.column(self.rows("-e r11 --duration 1s", {"rates": {"r11": 0}}), "count"), [0])

    def test_ratios_pair_like_with_like(self):
        rates = {"cycles:k": 531718, "cycles:u": 203895, "instructions:k": 338151, "instructions:u": 105961}
        rows = self.rows(f"-e {','.join(rates)},cycles --duration 1s", {"rates": rates})
        self.assertEqual(self.column(rows, "count"), [*rates.values(), 531718 + 203895])
        self.assertEqual([round(float(row["metric-value"]), 2) for row in rows[2:4]], [0.64, 0.52])

    def test_all_user_and_all_kernel(self):
        for option, count in (("--all-user", 70), ("--all-kernel", 5)):
            rows = self.rows(f"{option} -e r11 --duration 1s", {"rates": {"r11:u": 70, "r11:k": 5}})
            self.assertEqual(self.column(rows, "count"), [count])

    def test_accuracy_shows_a_phase_that_beats_against_the_rotation(self):
        phases = [{"for": "4ms", "rates": {"r11": rate, "r12": rate}} for rate in (3_000_000, 1_000_000)]
        args = "--set cpu.counters=1 --accuracy -e r11,r12 --duration 800ms"
        self.assertEqual(self.column(self.rows(args, {"phases": phases}), "count", "true-value", "pcnt-error"),
                         [(2_400_000, "1600000.000000", "50.00"), (800_000, "1600000.000000", "-50.00")])
        self.assertIn("[true 1600000, error +50.00%]", self.stat(args, {"phases": phases}))
        self.assertIn("800000;;r12;400000000;50.00;;;1600000;-50.00;;", self.stat("-x';' " + args, {"phases": phases}))


class Aggregation(SimulatedCase):
    """Sixteen CPUs with six counters each. A rival pins cpu % 4 of them, so the shares differ."""

    TOPOLOGY = "--set sockets=2 --set dies=2 --set cores=4 --set threads=2 --set nodes=2"
    WORKLOAD = {
        "workload": [{"cpus": cpu, "rates": {"r11": 1_000_000 * (cpu + 1)}} for cpu in range(16)],
        "rivals": [{"cpus": cpu, "events": f"{{{raw(cpu % 4, 0x21)}}}:D"} for cpu in range(16) if cpu % 4],
    }
    MODES = {
        "": (None, lambda cpu: None),
        "-A": ("cpu", str),
        "--per-core": ("core", lambda cpu: f"S{cpu // 8}-D{cpu // 4}-C{cpu // 2 % 4}"),
        "--per-die": ("die", lambda cpu: f"S{cpu // 8}-D{cpu // 4}"),
        "--per-socket": ("socket", lambda cpu: f"S{cpu // 8}"),
        "--per-node": ("node", lambda cpu: f"N{cpu // 8}"),
        "--per-cluster": ("cluster", lambda cpu: f"S{cpu // 8}-D{cpu // 4}-CLS{cpu // 2 % 4}"),
        "--per-cache": ("cache", lambda cpu: f"S{cpu // 8}-D{cpu // 4}-L3-ID{cpu // 4 * 4}"),
        "--per-cache=L2": ("cache", lambda cpu: f"S{cpu // 8}-D{cpu // 4}-L2-ID{cpu // 2 * 2}"),
    }

    def check(self, target, cpus):
        for option, (key, unit_of) in self.MODES.items():
            expected = {}
            for cpu in cpus:
                count, running = expected.get(unit_of(cpu), (0, 0))
                expected[unit_of(cpu)] = count + 960_000 * (cpu + 1), running + 160_000_000 * (6 - cpu % 4)
            with self.subTest(option):
                rows = self.rows(f"{self.TOPOLOGY} {target} {option} -e {raw(6)} --duration 960ms", self.WORKLOAD)
                actual = [(row.get(key), (row["count"], row["event-runtime"])) for row in rows if row["event"] == "r11"]
                self.assertEqual(actual, list(expected.items()))

    def test_each_cpu_is_scaled_before_the_sum(self):
        self.check("-a", range(16))

    def test_only_the_cpus_that_were_asked_for(self):
        self.check("-C1,2-3,14", [1, 2, 3, 14])

    def test_threads_are_scaled_apart_and_listed_busiest_first(self):
        rows = self.rows(f"{self.TOPOLOGY} -t 71,72,73 --per-thread -e {raw(6)} --timeout 960", self.WORKLOAD)
        self.assertEqual(self.column(rows, "thread", "count", "pcnt-running", event="r11"),
                         [("task-73", 2_880_000, 66.67), ("task-72", 1_920_000, 83.33), ("task-71", 960_000, 100)])

    def test_idle_threads_are_hidden_system_wide(self):
        rows = self.rows("-a --per-thread -e r11 --duration 1s", {"rates": {"r11": 9}})
        self.assertEqual(self.column(rows, "thread", "count"), [("command-1001", 9)])


class Packages(SimulatedCase):
    WATTS = [{"cpus": "0-1", "rates": {"power/energy-pkg/": 20 << 32}},
             {"cpus": "2-3", "rates": {"power/energy-pkg/": 50 << 32}}]

    def energy(self, args, *keys):
        return self.column(self.rows(f"{args} -e power/energy-pkg/ sleep 2", self.WATTS), *keys)

    def test_a_package_event_counts_once_a_socket(self):
        self.assertEqual(self.energy("-a", "count", "unit"), [(140, "Joules")])
        self.assertEqual(self.energy("", "count"), [140])

    def test_other_cores_have_no_rows(self):
        self.assertEqual(self.energy("-a --per-core", "core", "count"), [("S0-D0-C0", 40), ("S1-D1-C0", 100)])
        self.assertEqual(self.energy("-aA", "cpu", "count"), [("0", 40), ("2", 100)])
        self.assertNotIn("watchdog", self.stat("--set nmi_watchdog=1 -a --per-core -e power/energy-pkg/"))

    def test_any_cpu_of_a_socket_stands_for_it(self):
        self.assertEqual(self.energy("-C3", "count"), [100])
        self.assertEqual(self.energy("-C0,1", "count"), [40])

    def test_each_die_has_its_own_value_in_each_interval(self):
        event = "dram_channel_data_controller_0"
        rows = self.rows(f"--set dies=2 -a --per-die -e {event} -I 500 --interval-count 3",
                         [{"cpus": cpu, "rates": {event: 200 * (cpu + 1)}} for cpu in range(4)])
        self.assertEqual(self.column(rows, "count"), [100, 200, 300, 400] * 3)

    def test_boxes_are_merged_unless_asked(self):
        event = "uncore_imc/event=0x21/"
        args = f"-a -e {event} sleep 1", {"rates": {event: 10}}, "intel-icelake-server"
        merged = self.rows("--per-socket " + args[0], *args[1:])
        self.assertEqual(self.column(merged, "aggregate-number", "count"), [(8, 80)] * 2)
        apart = self.rows("--no-merge " + args[0], *args[1:])
        self.assertEqual(self.column(apart, "event", "count"),
                         [(f"uncore_imc_{box}/event=0x21/", 10) for box in range(8) for _ in range(2)])

    def test_each_kind_of_core_has_rows_only_for_its_own_cpus(self):
        rows = self.rows("--set cores=1 --set threads=2 --set small_cores=1 -aA -e instructions", None, "intel-alderlake")
        self.assertEqual(self.column(rows, "event", "cpu"), [("cpu_atom/instructions/", "2"),
                         ("cpu_core/instructions/", "0"), ("cpu_core/instructions/", "1")])


class Fallbacks(SimulatedCase):
    def test_a_weak_group_that_is_too_large_falls_back(self):
        for target, cpus in (("", 1), ("-a", 4)):
            rows = self.rows(f"{target} -e {{{raw(8)}}}:W --duration 960ms", {"rates": Scaling.RATES})
            self.assertEqual(self.column(rows, "count", "pcnt-running"),
                             [(cpus * rate * 96 // 100, 75) for rate in Scaling.RATES.values()])

    def test_a_hard_group_does_not(self):
        rows = self.rows(f"-e {{{raw(7)}}} --duration 1s")
        self.assertEqual(self.column(rows, "count"), [NOT_COUNTED] * 6 + [NOT_SUPPORTED])

    def test_a_weak_group_falls_back_only_on_einval(self):
        self.assertEqual(self.column(self.rows("-e {cycles,LLC-loads}:W --duration 1s"), "count"), [NOT_COUNTED, NOT_SUPPORTED])

    def test_topdown_events_stay_under_slots(self):
        rows = self.rows(f"-e {{slots,topdown-retiring,{raw(9, 0x91)}}}:W --duration 1s", None, "intel-icelake")
        self.assertTrue(all(isinstance(count, int) for count in self.column(rows, "count")))
        self.assertEqual(rows[0]["event-runtime"], rows[1]["event-runtime"])

    def test_a_refused_leader_ends_the_run(self):
        text = self.stat("-j -e {LLC-loads,cycles} --duration 1s", status=255)
        self.assertIn("refused LLC-loads", text)
        self.assertNotIn("counter-value", text)

    def test_without_permission_it_counts_user_mode_and_says_so(self):
        args = "--set paranoid=2 -e r11 --duration 1s", {"rates": {"r11:u": 70, "r11:k": 5}}
        self.assertEqual(self.column(self.rows(*args), "event", "count"), [("r11:u", 70)])
        self.assertIn("user mode only", self.stat(*args))
        self.assertIn("permission denied", self.stat("--set paranoid=3 -e r11 --duration 1s"))

    def test_the_soft_descriptor_limit_is_raised(self):
        args = f"--set cores=112 --set descriptors=1024 -a -e {raw(6)}"
        self.assertIn("need 1344 descriptors", self.stat(args, status=255))
        self.assertEqual(self.column(self.rows(args + " --set descriptors_hard=2048"), "pcnt-running"), [100] * 6)


class Timing(SimulatedCase):
    RAMP = {"phases": [{"for": "100ms", "rates": {"r11": 1000 * n}} for n in range(1, 11)]}

    def counts(self, args):
        return self.column(self.rows("-e r11 " + args, self.RAMP), "count")

    def test_intervals_hold_differences(self):
        rows = self.rows("-e r11 -I 100 --duration 250ms", self.RAMP)
        self.assertEqual(self.column(rows, "interval", "count"), [(0.1, 100), (0.2, 200), (0.25, 150)])
        self.assertEqual(self.counts("-C0 -I 200 --interval-count 2"), [300, 700])

    def test_delay_and_timeout(self):
        self.assertEqual(self.counts("-D 800 --duration 1s"), [900 + 1000])
        self.assertEqual(self.counts("--timeout 200 --duration 1s"), [100 + 200])
        self.assertEqual(self.counts("-D 2000 --duration 1s"), [NOT_COUNTED])

    def test_time_is_taken_from_the_end_of_the_delay(self):
        self.assertEqual(self.column(self.rows("-e duration_time -D 800 --duration 1s"), "count"), [200_000_000])

    def test_each_repeated_run_starts_its_intervals_anew(self):
        self.assertEqual(self.counts("-r 2 -I 100 --duration 200ms"), [100, 200, 300, 400])

    def test_a_task_that_is_named_twice_counts_once(self):
        self.assertEqual(self.counts("-p 7,7 -t 7 --timeout 100"), [100])

    def test_duration_time_leaves_uncore_events_system_wide(self):
        self.assertIn("'system wide'", self.stat("-e power/energy-pkg/,duration_time sleep 1"))

    def test_units_are_in_the_order_of_their_numbers(self):
        cpus = [{"core": core, "socket": socket} for socket in (1, 0) for core in (10, 9)]
        machine = self.write("m.yaml", json.dumps({"extends": "amd-zen2", "cpus": cpus}))
        self.assertEqual(self.column(self.rows("-a --per-core -e r11", None, machine), "core"),
                         ["S0-D0-C9", "S0-D0-C10", "S1-D0-C9", "S1-D0-C10"])

    def test_repeats_give_the_mean_and_its_standard_error(self):
        rows = self.rows("-e r11 -r 3 --duration 100ms", self.RAMP)
        self.assertEqual(self.column(rows, "count", "variance"), [(200, round(100 * 100 / 3 ** 0.5 / 200, 2))])

    def test_sleep_is_on_the_cpu_for_a_millisecond(self):
        rows = self.rows("-e task-clock -e duration_time,user_time,system_time sleep 2.5")
        self.assertEqual(self.column(rows, "count"), [1, 2_500_000_000, 900_000, 100_000])

    def test_another_command_is_not_run(self):
        self.assertIn("runs no command", self.stat(f"-e cs touch {self.dir}/ran"))
        self.assertFalse((self.dir / "ran").exists())

    def test_the_task_stays_on_its_cpu(self):
        rows = self.rows("-e r11 --task-cpu 2 --duration 1s", [{"cpus": cpu, "rates": {"r11": cpu}} for cpu in range(4)])
        self.assertEqual(self.column(rows, "count"), [2])


class SharedCounters(SimulatedCase):
    def test_the_same_event_takes_one_counter(self):
        args = "-e " + ",".join(["r11"] * 12) + " --duration 960ms"
        rates = {"rates": {"r11": 1000}}
        self.assertEqual(self.column(self.rows(args, rates), "pcnt-running"), [50] * 12)
        for target, count in (("", 960), ("-a", 4 * 960), ("-C 1,2", 2 * 960), ("-p 77", 960)):
            rows = self.rows(f"--bpf-counters {target} {args}", rates)
            self.assertEqual(self.column(rows, "count", "pcnt-running"), [(count, 100)] * 12, target)

    def test_distinct_events_still_take_turns(self):
        rows = self.rows(f"--bpf-counters -C0 -e {raw(8)} --duration 960ms", {"rates": Scaling.RATES})
        self.assertEqual(self.column(rows, "count", "pcnt-running"),
                         [(rate * 96 // 100, 75) for rate in Scaling.RATES.values()])

    def test_the_map_has_a_limit(self):
        self.assertEqual(len(self.rows(f"--bpf-counters -a -e {raw(100)}")), 100)
        self.assertIn("all 100 entries", self.stat(f"--bpf-counters -a -e {raw(101)}", status=255))
        self.assertIn("all 16 entries", self.stat(f"--set bperf.map_entries=16 --bpf-counters -a -e {raw(17)}", status=255))

    def test_groups_and_a_39th_follower_are_refused(self):
        self.assertIn("cannot be grouped", self.stat("--bpf-counters -a -e {r11,r12}", status=255))
        self.assertEqual(len(self.rows("--bpf-counters -a -e " + "r11," * 38)), 38)
        self.assertIn("too many clients", self.stat("--bpf-counters -a -e " + "r11," * 39, status=255))


class Hybrid(SimulatedCase):
    machine = "intel-alderlake"

    def test_merged_rows_are_the_sums_of_both_kinds_of_core(self):
        apart = self.column(self.rows("-a -e cycles --duration 1s"), "count")
        merged = self.column(self.rows("-a -e cycles --hybrid-merge --duration 1s"), "event", "count")
        self.assertEqual(len(apart), 2)
        self.assertEqual(merged, [("cycles", sum(apart))])


if __name__ == "__main__":
    main()
