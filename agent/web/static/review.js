// Choosing a value shows its words in the source, and every action has a key. Decisions are plain forms.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const narrow = matchMedia("(max-width: 900px)");
const source = document.querySelector(".source");
const editor = document.querySelector("#editor");
let chosen = null;

function marks(keys) {
  const wanted = (keys || "").split(" ").filter(Boolean);
  return wanted.flatMap((key) => all(`[data-cites~="${CSS.escape(key)}"]`, source));
}

function reveal(mark) {
  mark.closest("details")?.setAttribute("open", "");
  for (const pane of [mark.closest(".scrolls"), source].filter(Boolean)) {
    const [inner, outer] = [mark.getBoundingClientRect(), pane.getBoundingClientRect()];
    if (inner.top < outer.top + 56 || inner.bottom > outer.bottom - 24) {
      pane.scrollTop += inner.top - outer.top - outer.height / 3;
    }
    if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += inner.left - outer.left - 48;
  }
}

function choose(item, quietly = false) {
  all(".chosen, .lit, .lit-old").forEach((node) => node.classList.remove("chosen", "lit", "lit-old"));
  chosen = item;
  item.classList.add("chosen");
  if (!source) return;
  const [now, before] = [marks(item.dataset.shows), marks(item.dataset.showsOld)];
  before.forEach((mark) => mark.classList.add("lit-old"));
  now.forEach((mark) => mark.classList.add("lit"));
  const first = now[0] || before[0];
  if (narrow.matches && document.body.classList.toggle("peeking", Boolean(first) && !quietly)) {
    item.scrollIntoView({ block: "nearest" });
  }
  if (first) reveal(first);
}

function move(step) {
  const items = all("[data-item]").filter((item) => item.checkVisibility());
  const item = items[Math.max(0, Math.min(items.length - 1, items.indexOf(chosen) + step))];
  if (!item) return;
  choose(item);
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
}

// Not modal, so that the mail can be scrolled and copied from while a value is typed.
function open(dialog) {
  if (!dialog.closest(".record")) return dialog.showModal();
  const reading = document.querySelector(".reading");
  dialog.show();
  reading.inert = true;
  dialog.onclose = () => (reading.inert = Boolean(document.querySelector(".record dialog[open]")));
}

function edit(item) {
  if (!editor || !item?.dataset.path) return;
  const { path, title, value, quote } = item.dataset;
  const form = editor.querySelector("form");
  form.elements.path.value = path;
  form.elements.value.value = value;
  editor.querySelector("label").textContent = title;
  editor.querySelector("blockquote").textContent = quote;
  editor.querySelector(".error")?.remove();
  editor.querySelector("[value=confirm]").hidden = !("canConfirm" in item.dataset);
  editor.querySelector("[value=clear]").hidden = !("canClear" in item.dataset);
  editor.querySelector("[value=remove_line]").hidden = !("line" in item.dataset);
  open(editor);
  form.elements.value.select();
}

function act(action) {
  if (!editor || !chosen?.dataset.path) return;
  edit(chosen);
  const button = editor.querySelector(`[value=${action}]`);
  if (button.hidden) editor.close();
  else if (action === "remove_line") button.focus(); // A stray key must not cost a line.
  else button.click();
}

const keys = {
  j: () => move(1),
  k: () => move(-1),
  e: () => edit(chosen),
  c: () => act("confirm"),
  x: () => act("clear"),
  d: () => act("remove_line"),
};

document.addEventListener("keydown", (event) => {
  const [key, dialog] = [event.key?.toLowerCase(), document.querySelector("dialog[open]")];
  // A key held down must not approve the next record too.
  if (event.ctrlKey || event.metaKey || event.altKey || (event.repeat && !"jk".includes(key))) return;
  if (key === "escape") {
    event.target.blur();
    return dialog ? dialog.close() : document.body.classList.remove("peeking");
  }
  if (event.target.closest("input, select, textarea") || dialog) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (key === "enter" && event.target.dataset.path) edit(event.target);
  else if (keys[key]) keys[key]();
  else if (control?.matches("input")) control.select();
  else if (control) control.click();
  else return;
  event.preventDefault();
});

document.addEventListener("focusin", (event) => {
  if (event.target.matches("[data-item]:focus-visible") && event.target !== chosen) choose(event.target);
});

document.addEventListener("click", (event) => {
  const near = (selector) => event.target.closest(selector);
  if (near("[data-item]")) choose(near("[data-item]"), Boolean(near("button, a, select, input")));
  if (near("[data-act]")) act(near("[data-act]").dataset.act);
  if (near("[data-edit]")) edit(chosen);
  if (near("[data-opens]")) open(document.getElementById(near("[data-opens]").dataset.opens));
  if (near("[data-closes]")) near("dialog").close();
  if (near("[data-unpeek]")) document.body.classList.remove("peeking");
  const cited = near("[data-cites]")?.dataset.cites.split(" ") || [];
  const citing = all("[data-shows]").findLast((item) => cited.includes(item.dataset.shows));
  if (citing) {
    choose(citing);
    citing.scrollIntoView({ block: "nearest" });
  }
});

document.addEventListener("dblclick", (event) => edit(event.target.closest("[data-item]")));
document.addEventListener("change", (event) => event.target.matches("[data-submits]") && event.target.form.submit());

const here = document.querySelector("[aria-current]");
if (here) here.parentElement.scrollLeft = here.offsetLeft - innerWidth / 3;

if (source) {
  const wanted = document.querySelector(".record").dataset.at;
  const returning = all("[data-path]").find((item) => `${item.dataset.path}.`.startsWith(`${wanted}.`));
  const item = returning || document.querySelector(location.hash === "#lines" ? "#lines [data-item]" : "[data-item]");
  if (item) choose(item, true);
  returning?.scrollIntoView({ block: "center" });
  const refused = document.querySelector("dialog[data-refused]");
  if (refused === editor && returning) {
    const [error, input] = [editor.querySelector(".error"), editor.querySelector("#value")];
    edit(returning);
    input.value = input.defaultValue;
    input.select();
    input.after(error);
  } else if (refused) open(refused);
}
