// One environment's control room: the controls, and the conversation with the server behind them.

import { Board } from "./board.js";
import { Link } from "./link.js";
import { MoveForm } from "./move.js";

const STEP_EVERY_MS = 700;
const TOAST_MS = 8000;

export const open = (root) => new Room(root).reset();

class Room {
  #root;
  #link;
  #board;
  #move;
  #view = null;
  #unanswered = 0;
  #watching = null; // a token of the running playback, so that an earlier one knows to stop
  #wantedStep = null;

  constructor(root) {
    this.#root = root;
    this.#link = new Link(root.dataset.env);
    this.#move = new MoveForm(this.#find(".move"), (action) => this.#interrupt({ do: "move", action }));
    this.#board = new Board(this.#find(".board"), (id) => this.#move.pick(id));
    root.addEventListener("click", ({ target }) => this.#click(target));
    this.#find(".setup").addEventListener("submit", (event) => event.preventDefault());
    this.#find(".setup").addEventListener("change", ({ target }) => {
      if (target.name !== "agent" || this.#view?.done) this.reset();
    });
    this.#find(".scrubber input").addEventListener("input", ({ target }) => this.#seek(target.valueAsNumber));
    this.#find(".files input").addEventListener("change", ({ target }) => this.#upload(target));
  }

  #find(selector) {
    return this.#root.querySelector(selector);
  }

  get #setup() {
    return this.#find(".setup").elements;
  }

  get #atEnd() {
    return this.#view?.done && this.#view.cursor === this.#view.length;
  }

  reset() {
    const { task, level, seed, grid } = this.#setup;
    this.#move.clear();
    return this.#interrupt({ do: "reset", task: task.value, level: level.value, seed: seed.value, grid: grid?.value });
  }

  #click(target) {
    const { press, seek, target: id, copy, ...command } =
      target.closest("[data-press], [data-seek], [data-target], [data-copy], [data-do]")?.dataset ?? {};
    if (press === "watch") this.#watching ? this.#pause() : this.#watch();
    else if (press === "step") this.#interrupt({ do: "step", agent: this.#setup.agent.value });
    else if (press === "reset") this.reset();
    else if (press === "download") this.#send({ do: "download" });
    else if (press === "upload") this.#find(".files input").click();
    else if (seek && getSelection().isCollapsed) this.#seek(Number(seek));
    else if (id) this.#move.pick(id);
    else if (copy !== undefined) this.#copy(target.nextElementSibling);
    else if (command.do) this.#send(command);
  }

  async #watch() {
    if (this.#atEnd && !(await this.#send({ do: "seek", to: 0 }))) return;
    const token = (this.#watching = {});
    this.#showControls();
    while (this.#watching === token && this.#root.checkVisibility()) {
      const due = new Promise((resolve) => setTimeout(resolve, STEP_EVERY_MS));
      if (!(await this.#send({ do: "step", agent: this.#setup.agent.value })) || this.#atEnd) break;
      await due;
    }
    if (this.#watching === token) this.#pause();
  }

  #pause() {
    this.#watching = null;
    this.#showControls();
  }

  #interrupt(command) {
    this.#pause();
    return this.#send(command);
  }

  /** A drag asks for many steps, and only the latest is worth drawing. */
  async #seek(step) {
    const seeking = this.#wantedStep !== null;
    this.#wantedStep = step;
    if (seeking) return;
    let asked;
    while (asked !== this.#wantedStep) await this.#interrupt({ do: "seek", to: (asked = this.#wantedStep) });
    this.#wantedStep = null;
    this.#showControls();
  }

  async #upload(input) {
    const [file] = input.files;
    const limit = Number(this.#root.dataset.maxTraceBytes);
    if (file?.size > limit) this.#toast(`${file.name}: a trace may take at most ${limit / 2 ** 20} MB`, "bad");
    else if (file) await this.#interrupt(file);
    input.value = "";
  }

  async #copy(snippet) {
    getSelection().selectAllChildren(snippet);
    try {
      await navigator.clipboard.writeText(snippet.textContent);
      this.#toast("Copied.");
    } catch {
      this.#toast("The lines are selected. This browser leaves the copying to you.");
    }
  }

  /** Resolves to whether the command was carried out. */
  async #send(command) {
    if (this.#view && !this.#link.alive && command.do && command.do !== "reset") {
      this.#toast("The connection to the server ended, and its episode with it. Here is a fresh one.", "bad");
      await this.reset();
      return false;
    }
    this.#root.ariaBusy = String(++this.#unanswered > 0);
    const answer = await this.#link.ask(command);
    if (answer.error) this.#toast(command.name ? `${command.name}: ${answer.error}` : answer.error, "bad");
    else this.#show(answer);
    this.#root.ariaBusy = String(--this.#unanswered > 0);
    return !answer.error;
  }

  #show(view) {
    this.#view = view;
    const { agent } = this.#setup;
    agent.append(...view.agents.slice(agent.length).map((name) => new Option(name)));
    for (const [name, value] of Object.entries(view.setup ?? {})) if (this.#setup[name]) this.#setup[name].value = value;
    this.#showControls();
    this.#move.offer(view.form);
    this.#board.draw(view.panels);
    if (view.notice) this.#toast(view.notice);
    if (view.file) save(view.file);
  }

  #showControls() {
    if (!this.#view) return;
    const { cursor, length, done, clock } = this.#view;
    this.#setup.level.disabled = this.#setup.task.value === "auto";
    this.#find("[data-press=watch]").textContent = this.#watching ? "Pause" : this.#atEnd ? "Replay" : "Watch";
    this.#find("[data-press=step]").disabled = this.#atEnd;
    this.#find("[data-press=download]").disabled = !done;
    this.#find(".scrubber output").value = `${clock} ${cursor}${cursor < length ? ` of ${length}` : ""}`;
    Object.assign(this.#find(".scrubber input"), { max: length, value: this.#wantedStep ?? cursor, disabled: !length });
  }

  #toast(text, tone = "") {
    const toast = Object.assign(document.createElement("p"), { className: tone, textContent: text });
    toast.onclick = () => toast.remove();
    setTimeout(toast.onclick, TOAST_MS);
    const toasts = this.#find(".toasts");
    [...toasts.children].find((earlier) => earlier.textContent === text)?.remove();
    toasts.append(toast);
  }
}

function save({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TOAST_MS);
}
