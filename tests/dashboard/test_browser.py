"""The dashboard as a visitor uses it, in Chromium. The tests share one page, since loading it is the slow part."""

import pytest

from nexusgrid.evaluation.replay import first_difference
from nexusgrid.evaluation.trace import MAX_TRACE_BYTES, read_trace

SPILLS = """room => [...room.querySelectorAll('.card')]
    .filter(card => card.scrollWidth > card.clientWidth + 1 || card.getBoundingClientRect().right > innerWidth)
    .map(card => card.dataset.panel ?? 'desk')"""


class Room:
    """The tab that is on show."""

    def __init__(self, browser, url):
        self.page, self.requests, self.errors = browser.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", lambda socket: self.requests.append(socket.url.replace("ws", "http", 1)))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(url)
        self.root = self.page.locator(".room:visible")
        self.settle()

    def settle(self):
        self.page.wait_for_selector(".room[aria-busy=false]:visible")

    def switch_to(self, title, env):
        self.page.get_by_role("tab", name=title).click()
        self.page.wait_for_selector(f".room[data-env={env}][aria-busy=false]:visible")

    def panel(self, name):
        return self.root.locator(f"[data-panel={name}]")

    def field(self, name):
        return self.root.locator(f".desk [name={name}]")

    def choose(self, **values):
        for name, value in values.items():
            self.field(name).select_option(value)
            self.settle()

    def press(self, label):
        self.root.get_by_role("button", name=label, exact=True).click()
        self.settle()

    def upload(self, path, data):
        path.write_bytes(data)
        self.root.locator("[type=file]").set_input_files(path)

    @property
    def clock(self):
        return self.root.locator("output").inner_text()


@pytest.fixture(scope="module")
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture(scope="module")
def shared_room(browser, server_url):
    return Room(browser, server_url)


@pytest.fixture
def room(shared_room, server_url):
    yield shared_room
    assert not shared_room.errors
    assert [url for url in shared_room.requests if not url.startswith((f"{server_url}/", "data:", "blob:"))] == []
    shared_room.switch_to("Power grid", "grid")


def test_the_first_load_shows_a_grid_and_one_click_plays_it(room, expect):
    expect(room.panel("map").locator("svg.node")).to_have_count(20)
    expect(room.panel("frequency").locator(".js-plotly-plot")).to_have_count(2)
    opening = room.root.locator(".parts > .text").all_inner_texts()
    expect(room.panel("truth")).to_be_hidden()
    room.root.get_by_role("button", name="Watch").click()
    expect(room.panel("story")).to_contain_text("What really happened")
    expect(room.panel("trace")).to_contain_text("Quarantined")
    expect(room.panel("truth")).to_contain_text("gave false readings")

    room.root.get_by_role("slider").fill("3")
    expect(room.panel("vitals")).to_contain_text("3 / 18")
    room.press("Reset")
    again = room.root.locator(".parts > .text").all_inner_texts()
    assert [after for before, after in zip(opening, again, strict=True) if after != before] == [
        room.panel("scores").locator(".text").first.inner_text()
    ]
    assert room.panel("frequency").locator(".figure").first.evaluate("plot => plot.data[0].y.length") == 1


def test_pause_stops_the_clock_and_step_moves_it_by_one(room):
    room.choose(task="black_start")
    room.root.get_by_role("button", name="Watch").click()
    room.press("Pause")
    tick = int(room.clock.split()[1])
    room.page.wait_for_timeout(1500)
    room.press("Step")
    assert room.clock == f"Tick {tick + 1}"


def test_an_episode_by_hand_and_its_download(room, expect):
    room.choose(task="smoke_test")
    room.panel("map").locator("[data-target=NODE_02] .symbol").click()
    expect(room.field("action_type")).to_have_value("run_state_estimation")
    expect(room.field("mw")).to_have_count(0)
    room.press("Play move")
    expect(room.panel("scada")).to_contain_text("NODE_02.")

    room.choose(action_type="dispatch_generation", node_id="NODE_14")
    assert "NODE_02" not in room.field("node_id").inner_text()
    room.field("mw").fill("9999")
    room.press("Play move")
    expect(room.panel("trace")).to_contain_text("more than the capacity of NODE_14")
    expect(room.panel("story")).to_contain_text("tried dispatch_generation")
    room.field("mw").fill("20")
    room.press("Play move")
    expect(room.panel("story")).to_contain_text("1.00")
    with room.page.expect_download() as download:
        room.press("Download trace")
    trace = read_trace(download.value.path())
    assert (trace.header.agent, trace.steps[-1].action["mw"], first_difference(trace)) == ("you", 20, None)


def test_a_reset_forgets_the_ticked_nodes(room, expect):
    room.choose(task="phantom_injection", action_type="run_state_estimation")
    room.panel("map").locator("[data-target=NODE_02] .symbol").click()
    ticked = room.root.locator(".move :checked[type=checkbox]")
    expect(ticked).to_have_count(1)
    room.press("Reset")
    expect(ticked).to_have_count(0)


def test_an_upload_replays_and_its_markup_stays_text(room, expect, marked_up_trace, markup, tmp_path):
    toasts = room.root.get_by_role("status").last
    room.upload(tmp_path / "t.jsonl", markup.encode())
    expect(toasts).to_contain_text("t.jsonl: line 1")
    room.upload(tmp_path / "large.jsonl", b" " * (MAX_TRACE_BYTES + 1))
    expect(toasts).to_contain_text("at most 16 MB")
    room.upload(tmp_path / "true.jsonl", marked_up_trace.dumps().encode())
    expect(room.field("seed")).to_have_value("7")
    room.root.get_by_role("button", name="Watch").click()
    expect(room.panel("story")).to_contain_text("What really happened")
    expect(room.panel("trace")).to_contain_text(markup)
    assert room.page.locator("#smuggled, #SMUGGLED").count() == 0
    assert room.page.evaluate("window.ran") is None


def test_two_visitors_do_not_affect_each_other(room, browser, server_url, expect):
    room.choose(task="duck_curve")
    room.press("Step")
    other = Room(browser, server_url)
    assert other.clock == "Tick 0"
    other.press("Score the built-in agents here")
    other.press("Reset")
    other.page.close()
    room.press("Step")
    expect(room.panel("vitals")).to_contain_text("2 / 15")
    expect(room.panel("scores")).not_to_contain_text("random")


def test_the_secops_tab(room, expect):
    room.switch_to("Incident response", "secops")
    room.choose(task="easy_memory_leak", level="0", action_type="query_logs")
    expect(room.panel("graph").locator("[data-target=auth] circle.pip")).to_have_count(1)
    room.panel("graph").locator("[data-target=auth] .symbol").click()
    room.press("Play move")
    expect(room.panel("logs").locator("code").first).to_be_visible()
    room.choose(action_type="submit_diagnosis", label="infra_failure:memory_leak")
    room.press("Play move")
    expect(room.panel("debrief").locator("tr", has_text="Diagnosis correct")).to_contain_text("1.00")


def test_the_deception_tab(room, expect):
    room.switch_to("Deception", "deception")
    room.choose(level="0")
    for verb in ("detect_attack", "deploy_honeypot", "block_ip"):
        room.choose(action_type=verb)
        room.press("Play move")
    expect(room.panel("rewards")).to_contain_text("+1.45")
    expect(room.panel("defences")).to_contain_text("Honeypot behind")
    expect(room.panel("traffic").locator(".point").first).to_be_visible()


def test_nothing_spills_over_on_a_phone(room):
    for title, env in (("Incident response", "secops"), ("Deception", "deception"), ("Power grid", "grid")):
        room.switch_to(title, env)
        room.page.set_viewport_size({"width": 390, "height": 844})
        room.press("Reset")
        room.press("Step")
        spilt = room.root.evaluate(SPILLS)
        room.page.set_viewport_size({"width": 1440, "height": 1000})
        assert spilt == []
