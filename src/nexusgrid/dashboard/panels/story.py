"""The episode in a few sentences: the goal while it runs, and what really happened once it is over."""

from typing import Any

from nexusgrid.dashboard.markup import template
from nexusgrid.dashboard.tab import Moment, Parts

GOOD_SCORE, POOR_SCORE = 0.75, 0.4

_RUNNING = template("""
<h2>The mission</h2>
<p class="lead">{{ briefing }}</p>
<p class="latest">
{% if move %}<b>{{ player | sentence | truncate(80, true) }}</b> {{ move }}
{% elif player %}Press <b>Watch</b> to replay this episode, as played by {{ player | truncate(80, true) }}.
{% else %}Press <b>Watch</b> to see the agent play, or make a move yourself.{% endif %}
</p>""")
_OVER = template("""
<div class="verdict">
  <div class="score {{ tone }}"><b>{{ "%.2f" % score }}</b>score</div>
  <div>
    <h2>What really happened</h2>
    <p class="lead">{{ debrief.incidents | join(" ", "story") or "Nothing was wrong." }}</p>
    <p class="muted">Played by {{ player | truncate(80, true) }}. {{ debrief.ending.rstrip(".") | sentence }}.</p>
  </div>
</div>""")


def draw(moment: Moment[Any]) -> Parts:
    now, play, last = moment.now, moment.play, moment.cursor - 1
    if now.done:
        tone = "good" if now.score >= GOOD_SCORE else "bad" if now.score < POOR_SCORE else "warn"
        return [_OVER(score=now.score, tone=tone, debrief=now.debrief, player=play.player)]
    if not moment.cursor:
        return [_RUNNING(briefing=now.briefing, move="", player=play.player)]
    move = moment.tab.phrase(play.actions[last], now.last_action_error)
    return [_RUNNING(briefing=now.briefing, move=move, player=play.players[last])]
