"use strict";
// rating/answers.py describes the answer code that this script writes.

const element = (id) => document.getElementById(id);
const study = JSON.parse(element("study").textContent);
const form = element("task");
const storageKey = `alcembed-${study.id}`;

const randomBelow = (limit) => Math.floor(Math.random() * limit);

function shuffled(items) {
  const keyed = items.map((item) => [Math.random(), item]);
  return keyed.sort((a, b) => a[0] - b[0]).map(([, item]) => item);
}

// `words[0]` is the right answer, or the word of the first list. `swapped` shows it second.
function makeTask(kind, cue, words, more = {}) {
  return { kind, cue, words, swapped: randomBelow(2), chosen: null, ...more };
}

function drawPair(cue, place) {
  for (;;) {
    const ranks = cue.lists.map((list) => randomBelow(list.length));
    const words = cue.lists.map((list, which) => list[ranks[which]]);
    if (words[0].toLowerCase() !== words[1].toLowerCase()) {
      return makeTask("pair", cue.word, words, { ranks, place });
    }
  }
}

function newSession() {
  const obvious = (kind, task) => makeTask(kind, task.cue, [task.right, task.wrong]);
  const pairs = study.cues.flatMap((cue) => Array(study.rounds).fill(cue)).map(drawPair);
  const screeners = study.screeners.map((task) => obvious("screener", task));
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  return {
    rater: Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""),
    tasks: [obvious("trial", study.trial), ...shuffled([...pairs, ...screeners])],
    current: 0,
    screenedOut: false,
  };
}

// A reload neither loses answers nor undoes a failed screener. Some browsers refuse storage.
function withStorage(action) {
  try {
    return action(sessionStorage);
  } catch {
    return null;
  }
}

function answerCode() {
  const pairs = session.tasks.filter((task) => task.kind === "pair");
  const spell = (task) =>
    task.ranks.map((rank) => String(rank).padStart(2, "0")).join("") +
    "ab"[task.chosen] +
    "fs"[task.chosen ^ task.swapped];
  const answers = session.screenedOut
    ? "out"
    : pairs.sort((a, b) => a.place - b.place).map(spell).join("");
  return `alc-${study.id}-${session.rater}-${answers}-end`;
}

function showTask(task) {
  const progress = study.text.progress
    .replaceAll("{number}", session.current)
    .replaceAll("{total}", session.tasks.length - 1);
  element("progress").textContent = task.kind === "trial" ? study.text.practice : progress;
  element("cue").textContent = task.cue;
  form.querySelectorAll(".word").forEach((slot, side) => {
    slot.textContent = task.words[side ^ task.swapped];
  });
  form.reset();
  element("next").disabled = true;
}

function showEnd() {
  const code = answerCode();
  element("outcome").textContent = study.text[session.screenedOut ? "screened_out" : "finished"];
  element("code").value = code;
  element("save").href = URL.createObjectURL(new Blob([code, "\n"], { type: "text/plain" }));
  element("save").download = `answers-${session.rater}.txt`;
}

function show() {
  const over = session && (session.screenedOut || session.current === session.tasks.length);
  element("welcome").hidden = Boolean(session);
  form.hidden = !session || over;
  element("end").hidden = !over;
  if (!session) return;
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify(session)));
  if (over) showEnd();
  else showTask(session.tasks[session.current]);
}

function answer(side) {
  const task = session.tasks[session.current];
  task.chosen = side ^ task.swapped;
  const wrong = task.kind !== "pair" && task.chosen !== 0;
  element("hint").hidden = !(wrong && task.kind === "trial");
  session.screenedOut = wrong && task.kind === "screener";
  if (!wrong) session.current += 1;
  show();
}

let session = withStorage((storage) => JSON.parse(storage.getItem(storageKey)));

element("start").onclick = () => {
  session = newSession();
  show();
};
form.onchange = () => (element("next").disabled = false);
form.onsubmit = (event) => {
  event.preventDefault();
  if (form.elements.choice.value) answer(Number(form.elements.choice.value));
};
element("code").onfocus = (event) => event.target.select();
show();
