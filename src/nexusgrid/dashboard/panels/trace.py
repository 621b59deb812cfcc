"""Each move so far, newest first, with its error and whatever a model said on the way."""

from typing import Any, NamedTuple

from nexusgrid import catalogue
from nexusgrid.dashboard.markup import template
from nexusgrid.dashboard.tab import Moment, Parts
from nexusgrid.evaluation.trace import Step

LATEST_REMARK_CHARS, EARLIER_REMARK_CHARS = 20_000, 160

_TRACE = template("""
<ol class="scroll moves" tabindex="0">
{% for row in rows %}
  {% set step, said = row.step, row.step.remarks %}
  {% set room = latest_chars if loop.first else earlier_chars %}
  <li data-seek="{{ step.step }}" class="{{ 'waited' if row.waited }}">
    <span class="muted">{{ "%d–" % row.first if row.first < step.step }}{{ step.step }}</span>
    <div>
      {{ row.phrase | sentence | truncate(room, true) }}
      {% if step.error %}<p class="bad">Impossible: {{ step.error | truncate(room, true) }}</p>{% endif %}
      {% if said and said.fallback %}<p class="warn">Fallback: {{ said.fallback | truncate(room, true) }}</p>{% endif %}
      {% for kind in ("thinking", "note", "reply") if said and said[kind] %}
      <blockquote><b>{{ kind | words }}</b> {{ said[kind] | truncate(room, true) }}</blockquote>
      {% endfor %}
    </div>
    <span class="{{ 'bad' if row.reward < 0 else 'muted' }}">{{ row.reward | signed }}</span>
  </li>
{% else %}
  <li class="empty muted">Each move is listed here, with its reward. Click one to go back to it.</li>
{% endfor %}
</ol>""")


class Row(NamedTuple):
    """One move, or a run of silent waits that ends with `step`."""

    first: int
    step: Step
    phrase: str
    reward: float
    waited: bool


def draw(moment: Moment[Any]) -> Parts:
    wait = catalogue.spec(moment.now.ENVIRONMENT).wait
    rows: list[Row] = []
    for step, action in zip(moment.play.steps[: moment.cursor], moment.play.actions, strict=False):
        phrase = moment.tab.phrase(action, step.error)
        row = Row(step.step, step, phrase, step.reward, waited=action == wait and not step.remarks)
        if row.waited and rows and rows[-1].waited:
            before = rows.pop()
            row = row._replace(first=before.first, reward=before.reward + row.reward)
        rows.append(row)
    return [_TRACE(rows=rows[::-1], latest_chars=LATEST_REMARK_CHARS, earlier_chars=EARLIER_REMARK_CHARS)]
