#!/bin/sh
# Loads the BPF programs into this kernel, so it runs only if PMUSIM_TEST_BPF=1. It wants root, a
# quiet machine with two CPUs and a PMU, and nothing but a shell: a virtual machine's is enough.
# usage: real.sh PMUSIM [PERF]
if [ "${PMUSIM_TEST_BPF-}" != 1 ]; then
	echo "skipped: it loads BPF programs, and PMUSIM_TEST_BPF is not 1"
	exit 77
fi
map=/sys/fs/bpf/pmusim_test_$$
out=$(mktemp -d)
trap 'rm -rf "$out" "$map"' EXIT
options="-x, --bpf-counters --bpf-attr-map $map"
stat="$1 stat $options"
four=cycles,instructions,branches,branch-misses
busy='i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done'
status=0

# check WHAT ROWS CONDITION FILE...: that many rows of counts, each of which meets the awk condition.
check() {
	what=$1 rows=$2 condition=$3
	shift 3
	if cat "$@" | awk -F, "/^[0-9]/ && ($condition) { n++ } END { exit n != $rows }"; then
		echo "ok: $what"
	else
		echo "FAILED: $what" && cat "$@" && status=1
	fi
}

taskset 1 $stat -C 1 -e cpu-clock -o "$out/idle" sleep 1
check "one second on an idle CPU" 1 '$4 > 1e9 && $4 < 1.05e9' "$out/idle"

for client in 1 2 3; do $stat -a -e $four -o "$out/client$client" sleep 2 & done
wait
check "three clients of four events" 12 '$5 == 100' "$out"/client?

$1 stat -x, -e task-clock -o "$out/plain" sh -c "sh -c '$busy'; true"
$stat -e task-clock -o "$out/child" sh -c "sh -c '$busy'; true"
plain=$(awk -F, '/^[0-9]/ { print $4 }' "$out/plain")
check "a command's child" 1 "\$4 > 0.8 * $plain && \$4 < 1.25 * $plain" "$out/child"

$stat -a -e "$(seq 110 149 | sed 's/^/r/' | xargs | tr ' ' ,)" \
	-o "$out/forty" sleep 1
check "40 distinct events" 40 '$5 > 0' "$out/forty"

if [ -n "${2-}" ] && "$2" stat -h 2>&1 | grep -q -e --bpf-counters; then
	for pair in "$1 $2" "$2 $1"; do
		sleep 1 # until the kernel has freed the earlier leaders' events
		${pair% *} stat $options -a -e $four -o "$out/first" sleep 4 &
		sleep 2
		${pair#* } stat $options -a -e $four -o "$out/second" sleep 1
		wait
		check "$pair" 8 '$5 > 99.9' "$out/first" "$out/second"
	done
else
	echo "skipped: sharing with perf, since none with --bpf-counters was given"
fi
exit $status
