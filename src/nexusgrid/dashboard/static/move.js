// The form for playing by hand. It shows only the chosen action's fields, and only their valid targets.

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

export class MoveForm {
  #form;
  #verbs = [];
  #built = "";

  constructor(form, play) {
    this.#form = form;
    form.addEventListener("change", ({ target }) => {
      if (target.name === "action_type") this.#build(new FormData());
      else this.#fillFrom(target.name);
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      play(this.#action());
    });
  }

  get #verb() {
    return this.#verbs.find(({ name }) => name === this.#form.elements.action_type.value);
  }

  /** Offer these verbs, keeping what the visitor has entered. With none, no move can be made now. */
  offer(verbs) {
    const fieldset = this.#form.querySelector("fieldset");
    fieldset.disabled = false;
    if (verbs) {
      const menu = this.#form.elements.action_type;
      if (!menu.length) menu.append(...verbs.map(({ name, label }) => new Option(label, name)));
      verbs.forEach(({ possible }, index) => (menu.options[index].disabled = !possible));
      this.#verbs = verbs;
      const entered = new FormData(this.#form);
      if (!this.#verb.possible) menu.value = verbs.find(({ possible }) => possible).name;
      if (JSON.stringify(this.#verb) !== this.#built) this.#build(entered);
    }
    fieldset.disabled = !verbs;
  }

  /** Forget what was entered, since it was meant for another episode. */
  clear() {
    if (this.#verbs.length) this.#build(new FormData());
  }

  /** Aim the move at something that was clicked on a panel, changing the verb if it has to. */
  pick(id) {
    const fieldOf = (verb) => verb.fields.find(({ choices }) => choices?.some(([value]) => value === id));
    const verb = [this.#verb, ...this.#verbs].find((verb) => verb && fieldOf(verb));
    if (!verb || this.#form.querySelector("fieldset").disabled) return;
    if (verb !== this.#verb) {
      this.#form.elements.action_type.value = verb.name;
      this.#build(new FormData());
    }
    const { name, type } = fieldOf(verb);
    if (type === "array") this.#form.querySelector(`input[value="${CSS.escape(id)}"]`).click();
    else this.#form.elements[name].value = id;
    this.#fillFrom(name);
  }

  #build(entered) {
    const { fields, effect } = this.#verb;
    this.#built = JSON.stringify(this.#verb);
    this.#form.querySelector(".effect").textContent = effect;
    this.#form.querySelector(".fields").replaceChildren(...fields.map((field) => control(field, entered.getAll(field.name))));
    for (const { name } of fields) this.#fillFrom(name);
  }

  #fillFrom(name) {
    const { choices } = this.#verb.fields.find((field) => field.name === name);
    const [, , fills = {}] = choices?.find(([value]) => value === this.#form.elements[name].value) ?? [];
    for (const [other, value] of Object.entries(fills)) this.#form.elements[other].value = value;
  }

  #action() {
    const entered = new FormData(this.#form);
    const values = this.#verb.fields.map(({ name, type }) => [name, type === "array" ? entered.getAll(name) : entered.get(name)]);
    return { action_type: this.#verb.name, ...Object.fromEntries(values.filter(([, value]) => value.length)) };
  }
}

function control({ name, description, type, choices, required, typed }, values) {
  const labelled = (...inputs) => make("label", { title: description }, name, ...inputs);
  if (type === "array") {
    const boxes = choices.map(([value]) =>
      make("label", {}, make("input", { type: "checkbox", name, value, checked: values.includes(value) }), value),
    );
    return make("div", { className: "chips", role: "group", ariaLabel: name }, ...boxes);
  }
  const options = (choices ?? []).map(([value, label]) => new Option(label || value, value, false, value === values[0]));
  if (choices && !typed) {
    return labelled(make("select", { name }, ...(required ? [] : [new Option("(left out)", "")]), ...options));
  }
  const kind = type === "string" ? {} : { type: "number", step: type === "integer" ? 1 : "any" };
  const input = make("input", { name, required, value: values[0] ?? "", autocomplete: "off", ...kind });
  const list = make("datalist", { id: `suggested-${name}` }, ...options);
  input.setAttribute("list", list.id);
  return labelled(input, list);
}
