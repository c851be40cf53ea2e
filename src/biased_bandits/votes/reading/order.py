"""Putting votes in order, so that no habit of the export passes for a pattern in the votes.

A frame of `votes` has the columns `item`, `history` (the item in one world), `time`, `up`, `shown`
and, if the log records them, `shown_average`, `stars` and `user` (−1 for an anonymous voter).
"""

import numpy as np
import pandas as pd
from scipy.special import betaln

from biased_bandits.errors import InputError
from biased_bandits.votes.reading.column import quoted

# A column with no more values than this cannot tell votes apart, and may only restate the vote.
_FEW_VALUES = 10
# Ties count as sorted by vote if chance would sort them less than once in this many logs.
_LEAST_ODDS = 1000


def find_further_votes(
    votes: pd.DataFrame, items: np.ndarray, users: np.ndarray, is_sure: bool, notes: list[str]
) -> np.ndarray:
    """Which rows come after the same user's first vote on the same item."""
    if not votes.duplicated(["user", "item"])[votes["user"] >= 0].any():
        return np.zeros(len(votes), dtype=bool)
    order, _ = time_order(votes, [])
    pairs = votes[["user", "item"]].iloc[order]
    further = (pairs.duplicated() & (pairs["user"] >= 0)).to_numpy()
    user = pairs["user"][further].mode()[0]
    theirs = pairs["item"][further & (pairs["user"] == user).to_numpy()]
    count = theirs.nunique()
    where = f"{count:,} items" if count > 1 else quoted(items[theirs.iloc[0]])
    worst = f"{len(theirs):,} by {quoted(users[user])}, on {where}"
    if not is_sure and count > _FEW_VALUES and len(theirs) > len(votes) / 10:
        raise InputError(
            f"the log has repeated votes, {worst}. If that is one person, name the column "
            "with --user; if it stands for many, empty those cells or remove the column"
        )
    notes.append(
        f"Rows left out, since only a user's first vote on an item counts: {further.sum():,}. "
        f"They include {worst}."
    )
    return further[order.argsort()]


def find_repeats(votes: pd.DataFrame, unused: pd.DataFrame, notes: list[str]) -> np.ndarray:
    """Which rows are copies of an earlier row, as against separate votes that look alike.

    Separate votes with the same item, time, user and so on would often disagree. Copies never do.
    """
    others = [_codes(cells) for _, cells in unused.items()]
    telling = [codes for codes in others if codes.max() >= _FEW_VALUES]
    telling += [votes["user"].to_numpy()] if "user" in votes and votes["user"].max() >= 0 else []
    alike = _groups(votes["history"], votes["time"], *telling)
    if alike.max() + 1 == len(votes):
        return np.zeros(len(votes), dtype=bool)
    repeats = pd.Series(_groups(alike, *others, *(votes[c] for c in votes))).duplicated().to_numpy()

    up = votes["up"].astype(float)
    disagreement = ((up - up.groupby(alike).transform("mean")) ** 2).sum()
    mean = up.groupby(votes["history"]).transform("mean")
    expected = (mean * (1 - mean))[pd.Series(alike).duplicated().to_numpy()].sum()
    are_copies = bool(expected > 3 and disagreement < expected / 4)
    if repeats.any() and (are_copies or telling or votes["time"].nunique() > 1):
        fate = "left out, as copies" if are_copies else "kept, since they may be separate votes"
        notes.append(
            f"Rows that repeat an earlier row: {repeats.sum():,}, first at "
            f"{votes.index.name} {votes.index[repeats.argmax()]}. They are {fate}."
        )
    return repeats & are_copies


def _codes(cells: pd.Series) -> np.ndarray:
    # A cell of JSON can hold a list, which has no hash.
    hashable = cells.map(str) if cells.dtype == object else cells
    return pd.factorize(hashable, use_na_sentinel=False)[0]


def _groups(*columns: pd.Series | np.ndarray) -> np.ndarray:
    """A number from 0 up for each row, the same for rows that agree in all these columns."""
    table = pd.DataFrame(dict(enumerate(map(np.asarray, columns))), copy=False)
    return table.groupby(list(table), sort=False).ngroup().to_numpy()


def time_order(votes: pd.DataFrame, notes: list[str]) -> tuple[np.ndarray, float]:
    """The rows by item and then time, and the share of them whose place had to be drawn by lot.

    Ties follow the rows if the rows follow the times, and do not follow the votes.
    """
    item, history, time, up = (votes[c].to_numpy() for c in ("item", "history", "time", "up"))
    rows = np.arange(len(votes))
    order = np.lexsort((time, history))
    same = history[order][1:] == history[order][:-1]
    tied = same & (time[order][1:] == time[order][:-1])

    by_lot = False
    if _sorted_by_vote(up[order], tied):
        by_lot, how = True, "are sorted by vote in the log, so they are put in a fixed random order"
    elif (np.diff(order)[same] > 0).all():
        how = "keep the order of the rows, which run oldest first"
    elif (np.diff(np.lexsort((-rows, time, history)))[same] < 0).all():
        rows, how = -rows, "reverse the order of the rows, which run newest first"
    else:
        by_lot, how = True, "are put in a fixed random order"
    if tied.any() and (by_lot or time.min() < time.max()):
        harm = ", which can hide herding" if by_lot else ""
        notes.append(
            f"Votes at the same time as another on their item: {tied.sum():,}. "
            f"Such ties {how}{harm}."
        )
    if by_lot and tied.any():
        return np.lexsort((_lots(votes), time, item)), tied.sum() / same.sum()
    return np.lexsort((rows, time, item)), 0.0


def _sorted_by_vote(up: np.ndarray, tied: np.ndarray) -> bool:
    """Whether runs of ties, beyond what chance allows, have one kind of vote before the other."""
    run = np.concatenate([[0], np.cumsum(~tied)])
    sizes, ups = np.bincount(run), np.bincount(run, up)
    mixed = (ups > 0) & (ups < sizes)
    sizes, ups = sizes[mixed], ups[mixed]
    log_orders = -(betaln(ups + 1, sizes - ups + 1) + np.log(sizes + 1)).sum()
    margin = log_orders - np.log(_LEAST_ODDS)

    steps = np.diff(up.astype(np.int8))[tied]
    fewer, more = sorted([(steps > 0).sum(), (steps < 0).sum()])
    one_way = fewer <= more / 10 and margin > 0
    either_way = fewer + more == sizes.size and margin > sizes.size * np.log(2)
    return bool(one_way or either_way)


def _lots(votes: pd.DataFrame) -> np.ndarray:
    """A random number for each vote, whatever the names, the rows' order and the votes' coding."""
    time, up, shown = (votes[c].to_numpy() for c in ("time", "up", "shown"))
    stamps = pd.util.hash_array(np.unique(time, return_inverse=True)[1] + 1)
    # Whichever kind of vote has the larger sum of stamps goes second.
    kind = up == (stamps[up].sum() > stamps[~up].sum())
    marks = pd.Series(pd.util.hash_array(stamps + kind + 2 * shown.astype(np.uint64)))
    # Items, and worlds, go in the order of a digest of their votes.
    keys = [marks.to_numpy()]
    for unit in (votes["history"].to_numpy(), votes["item"].to_numpy()):
        keys += [unit, marks.groupby(unit).transform("sum").to_numpy()]
    lots = np.empty(len(votes))
    lots[np.lexsort(keys)] = np.random.default_rng(0).random(len(votes))
    return lots
