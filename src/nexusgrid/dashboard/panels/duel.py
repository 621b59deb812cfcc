"""Blue's moves beside red's answers."""

from itertools import zip_longest
from typing import Any

from nexusgrid.agents.prompt import spell_action
from nexusgrid.dashboard.markup import badge, remark, sentence, table
from nexusgrid.dashboard.tab import Moment, Parts


def draw(moment: Moment[Any]) -> Parts:
    play = moment.play
    moves = zip(play.actions[: moment.cursor], play.steps, strict=False)
    blue = [sentence(moment.tab.phrase(action, step.error)) for action, step in moves]
    if not play.has_red:
        return [remark("No red agent plays in this episode. At level 4 one answers each of the defender's moves.")]
    if moment.debrief:
        red = [
            badge(spell_action(move), "muted" if move.action_type == "wait" else "bad")
            for move in play.red_moves[: moment.cursor]
        ]
    else:
        red = [badge("secret until the end", "muted")] * len(blue)
    rows = [(step, *moves) for step, moves in enumerate(zip_longest(blue, red, fillvalue=""), 1)]
    headings = (moment.tab.clock.capitalize(), "Blue's move", "Red's answer")
    return [table(headings, rows, "Red will answer each of blue's moves.")]


def draw_if_played(moment: Moment[Any]) -> Parts:
    return draw(moment) if moment.play.has_red else []
