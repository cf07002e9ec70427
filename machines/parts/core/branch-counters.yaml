with_rule:
  branch_counters:
    caps: {branch_counter_nr: 4, branch_counter_width: 2}
