import numpy as np
import pytest
from scipy import stats

from earmark.evaluate.comparing.significance import holm_adjusted, paired_p_value
from earmark.evaluate.scoring.statistics import estimate_difference, estimate_fraction


def clustered_scores(generator, groups, truth):
    """Groups of 1 to 15 items, each with a difficulty of its own (correlation 1/3)."""
    group_of = np.repeat(np.arange(groups), generator.integers(1, 16, groups))
    rates = generator.beta(2 * truth, 2 * (1 - truth), groups)
    return (generator.random(len(group_of)) < rates[group_of]).astype(float), group_of.astype(str)


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "truth"), [(10, 0.6), (30, 0.6), (30, 0.9), (100, 0.3)])
def test_intervals_cover_the_truth_95_times_in_100(groups, truth):
    generator, clustered, naive = np.random.default_rng(groups), [], []
    for _ in range(2000):
        scores, names = clustered_scores(generator, groups, truth)
        for covered, units in ((clustered, names), (naive, np.arange(len(scores)).astype(str))):
            _, low, high = estimate_fraction(scores, units)
            covered.append(low <= truth <= high)
    print(f"coverage: {np.mean(clustered):.3f} clustered, {np.mean(naive):.3f} ignoring groups")
    assert 0.93 <= np.mean(clustered) <= 0.975
    assert np.mean(naive) < 0.8


def test_with_independent_items_the_paired_test_is_mcnemars():
    differences = [1] * 9 + [-1] * 2 + [0] * 30
    p_value = paired_p_value(differences, list(map(str, range(41))))
    assert p_value == pytest.approx(stats.binomtest(2, 11).pvalue)


@pytest.mark.parametrize("groups", [10, 40, 260])
def test_the_paired_test_agrees_with_scipys_permutations(groups):
    sums = np.random.default_rng(1).normal(1.5 / groups**0.5, 1, groups)
    expected = stats.permutation_test(
        (sums,), np.sum, permutation_type="samples", n_resamples=5000, rng=0
    ).pvalue
    halves, names = np.repeat(sums / 2, 2), np.repeat(np.arange(groups), 2).astype(str)
    assert paired_p_value(halves, names) == pytest.approx(expected, abs=0.025)


def test_many_items_of_one_group_are_one_piece_of_evidence():
    assert paired_p_value([1] * 50, ["one speaker"] * 50) == 1


def test_holm():
    assert holm_adjusted([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_one_group_says_nothing_about_a_difference():
    assert estimate_difference([1, 0, 0, 1], ["a"] * 4) == pytest.approx((0.5, -1, 1))


@pytest.mark.parametrize("groups", [2, 30, 1000])
def test_groups_that_all_agree_leave_room_for_groups_that_do_not(groups):
    names = list(map(str, range(groups)))
    unseen = stats.binomtest(0, groups).proportion_ci().high
    assert estimate_difference([0] * groups, names) == pytest.approx((0, -unseen, unseen))
    assert estimate_difference([1] * groups, names) == pytest.approx((1, 1 - 2 * unseen, 1))
