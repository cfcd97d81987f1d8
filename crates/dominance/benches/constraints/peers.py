"""Solves one problem with a peer. Prints its processor time in seconds, and then its results."""

import itertools
import json
import math
import os
import resource
import subprocess
import sys
import time

task, limit = sys.argv[1], int(sys.argv[2])
problem = json.load(sys.stdin)
sizes, parents, rows = problem["sizes"], problem["parents"], problem["rows"]


def contexts(var):
    return zip(itertools.product(*(range(sizes[p]) for p in parents[var])), rows[var])


def cp_sat():
    """Minimises the ranks lexicographically, as many at a time as fit one objective."""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    x = [model.new_int_var(0, size - 1, "") for size in sizes]
    ranks = [model.new_int_var(0, size - 1, "") for size in sizes]
    for var, rank in enumerate(ranks):
        tuples = [(*when, value, at) for when, row in contexts(var) for at, value in enumerate(row)]
        model.add_allowed_assignments([x[p] for p in parents[var]] + [x[var], rank], tuples)
    for clause in problem["clauses"]:
        model.add_bool_or([x[var] if value else ~x[var] for var, value in clause])
    for scope, *tuples in problem["tables"]:
        model.add_allowed_assignments([x[var] for var in scope], tuples)
    start, left = time.process_time(), problem["order"]
    while left:
        objective, span = 0, 1
        while left and span * sizes[left[0]] < 2**50:
            var = left.pop(0)
            objective, span = objective * sizes[var] + ranks[var], span * sizes[var]
        model.minimize(objective)
        solver.parameters.max_time_in_seconds = max(0.001, start + limit - time.process_time())
        if solver.solve(model) != cp_model.OPTIMAL:
            sys.exit(1)
        model.add(objective == solver.value(objective))
    return time.process_time() - start, [[solver.value(var) for var in x]]


def asprin(*options):
    def lit(var, value):
        return f"x({var})" if value else f"not x({var})"

    statements = [
        f"{lit(var, row[0])} >> {lit(var, row[1])}"
        + (" || {" + "; ".join(map(lit, parents[var], when)) + "}" if when else "")
        for var in range(len(sizes))
        for when, row in contexts(var)
    ]
    program = [f"{{ x(0..{len(sizes) - 1}) }}. #show x/1."]
    program += [":- " + ", ".join(lit(x, 1 - v) for x, v in c) + "." for c in problem["clauses"]]
    program += ["#preference(p, cp) { " + ";\n".join(statements) + " }. #optimize(p)."]
    command = [os.path.join(os.path.dirname(sys.executable), "asprin"), "--quiet=1", *options]
    done = subprocess.run(command, input="\n".join(program), capture_output=True, text=True, timeout=4 * limit)
    lines = done.stdout.splitlines()
    models = [set(model.split()) for model, mark in zip(lines, lines[1:]) if mark.startswith("OPTIMUM")]
    if not models:
        sys.exit(done.stderr)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    outcomes = [[int(f"x({var})" in model) for var in range(len(sizes))] for model in models]
    return usage.ru_utime + usage.ru_stime, outcomes


def toulbar2():
    import pytoulbar2

    top = 10**6
    cfn = pytoulbar2.CFN(top, resolution=6)
    for var, size in enumerate(sizes):
        cfn.AddVariable(f"x{var}", range(size))
    for scope, chances in zip(problem["scopes"], problem["tops"]):
        cfn.AddFunction(scope, [-math.log(chance) for chance in chances])
    for clause in problem["clauses"]:
        cfn.AddCompactFunction([x for x, _ in clause], 0, [[1 - v for _, v in clause]], [top])
    for scope, *tuples in problem["tables"]:
        cfn.AddCompactFunction(scope, top, tuples, [0] * len(tuples))
    start = time.process_time()
    solution = cfn.Solve(timeLimit=limit)
    if not solution or cfn.Limit:
        sys.exit(1)
    return time.process_time() - start, [solution[0][: len(sizes)]]


seconds, outcomes = {
    "cp-sat": cp_sat,
    "asprin-first": lambda: asprin("--approximation=heuristic"),
    "asprin-all": lambda: asprin("0", "--const-nb", "cp_tree=1", "--meta=no"),
    "toulbar2": toulbar2,
}[task]()
print("seconds", seconds)
for outcome in outcomes:
    print("outcome", *outcome)
