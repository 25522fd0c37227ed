from corrigo.drivers.policy import load_policy
from corrigo.run.exam import alone
from corrigo.run.ghosts import Ghosts
from corrigo.store.home import SHIPPED
from corrigo.store.learners.roster import find_round


def test_ghosts_that_tick_early_are_shown_where_the_others_are(circuit):
    policy = load_policy(*find_round(SHIPPED, "sample-corrected"))
    run = alone(policy, circuit, circuit.at_rest(0, 0))
    early, on_time = Ghosts(run, {1: policy}), Ghosts(run, {1: policy})
    for _ in range(40):
        early.prepare()
        early.prepare()
        assert early.steps == on_time.steps
        run.tick()
    assert early.steps == {1: (run.last.state, run.state)}
