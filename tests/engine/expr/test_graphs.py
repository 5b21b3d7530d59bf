import itertools

from hypothesis import given
from hypothesis import strategies as st

from policy_check.expr.library.graphs import cycles, order, reachable, unordered, width
from support.expressions import evaluate

NODES = "abcdefg"
GRAPHS = st.dictionaries(st.sampled_from(NODES), st.lists(st.sampled_from(NODES), max_size=3))
TANGLE = {"app": ["b", "gone"], "b": ["a"], "a": ["b", "base"], "self": ["self"], "base": []}


def reached_from(start, graph):
    found = set()
    while more := {to for node in found | {start} for to in graph[node] if to in graph} - found:
        found |= more
    return found


def test_results_follow_the_order_of_the_map():
    assert evaluate("graph.cycles(g)", g=TANGLE) == [["b", "a"], ["self"]]
    assert evaluate("graph.order(g)", g=TANGLE) == ["self", "base", "b", "a", "app"]
    assert evaluate("graph.reachable(g).app", g=TANGLE) == ["b", "a", "base"]
    assert evaluate("graph.reverse(g).b", g=TANGLE) == ["app", "a"]
    assert evaluate("graph.unordered(g).app", g=TANGLE) == ["self"]
    assert evaluate("graph.width(g)", g=TANGLE) == 2


@given(GRAPHS)
def test_results_agree_with_brute_force(graph):
    reach = {node: reached_from(node, graph) for node in graph}
    assert {node: set(nodes) for node, nodes in reachable(graph).items()} == reach

    related = {node: {node, *reach[node], *(other for other in graph if node in reach[other])} for node in graph}
    assert unordered(graph) == {node: [other for other in graph if other not in related[node]] for node in graph}

    together = {tuple(other for other in graph if other in reach[node] and node in reach[other]) for node in graph}
    assert sorted(map(tuple, cycles(graph))) == sorted(together - {()})

    place = order(graph).index
    assert all(place(to) < place(node) for node in graph for to in reach[node] if node not in reach[to])

    subsets = (subset for size in range(len(graph) + 1) for subset in itertools.combinations(graph, size))
    apart = (subset for subset in subsets if not any(a in reach[b] for a, b in itertools.permutations(subset, 2)))
    assert width(graph) == max(map(len, apart))


def test_a_chain_longer_than_the_stack_is_no_trouble():
    chain = {node: [node + 1] for node in range(3000)}
    assert (cycles(chain), order(chain)[0], width(chain)) == ([], 2999, 1)
