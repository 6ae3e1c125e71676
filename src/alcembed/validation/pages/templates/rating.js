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

// Some browsers refuse storage. The page then works for as long as it stays open.
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

// All tabs share what is stored, so that one rater cannot come to have two sets of answers.
function restore() {
  const stored = attempt(() => JSON.parse(localStorage.getItem(storageKey)));
  if (stored) ({ session, earlierCodes } = stored);
}

function store() {
  attempt(() => localStorage.setItem(storageKey, JSON.stringify({ session, earlierCodes })));
  attempt(() => sessionStorage.setItem(storageKey, raterHere));
  show();
}

const isOver = () => session.screenedOut || session.current === session.tasks.length;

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

function offerFile(link, name, text) {
  link.href = URL.createObjectURL(new Blob([text, "\n"], { type: "text/plain" }));
  link.download = name;
}

function showEnd() {
  element("outcome").textContent = study.text[session.screenedOut ? "screened_out" : "finished"];
  element("code").value = answerCode();
  element("copy").textContent = study.text.copy_code;
  offerFile(element("save"), `answers-${session.rater}.txt`, answerCode());
}

function showWelcome() {
  element("resume").hidden = !session;
  element("start").textContent = study.text[session ? "next_rater" : "start"];
  element("start").classList.toggle("lesser", Boolean(session));
  element("earlier-codes").value = earlierCodes.join("\n");
  offerFile(element("save-earlier"), `answers-${study.id}.txt`, earlierCodes.join("\n"));
}

// Whoever opens a new tab may be another person, and is asked whether to go on.
function show() {
  const screen = session && isOver() ? "end" : session?.rater === raterHere ? "task" : "welcome";
  for (const id of ["welcome", "task", "end"]) element(id).hidden = id !== screen;
  element("earlier").hidden = screen !== "welcome" || !earlierCodes.length;
  if (screen === "end") showEnd();
  else if (screen === "task") showTask(session.tasks[session.current]);
  else showWelcome();
}

async function copyCode() {
  element("code").select();
  // Pages that are served without HTTPS have only the older command.
  const copied = await Promise.resolve()
    .then(() => navigator.clipboard.writeText(element("code").value))
    .then(() => true, () => document.execCommand("copy"));
  if (copied) element("copy").textContent = study.text.copied;
}

function answer(side) {
  const task = session.tasks[session.current];
  task.chosen = side ^ task.swapped;
  const wrong = task.kind !== "pair" && task.chosen !== 0;
  element("hint").hidden = !(wrong && task.kind === "trial");
  session.screenedOut = wrong && task.kind === "screener";
  if (!wrong) session.current += 1;
  store();
}

let session = null;
let earlierCodes = [];
let raterHere = attempt(() => sessionStorage.getItem(storageKey));

element("start").onclick = () => {
  session = newSession();
  raterHere = session.rater;
  element("hint").hidden = true;
  store();
};
element("resume").onclick = () => {
  raterHere = session.rater;
  store();
};
// The code stays on the device, in case it was never handed in.
element("next-rater").onclick = () => {
  earlierCodes.push(answerCode());
  session = null;
  store();
};
element("copy").onclick = copyCode;
form.onchange = () => (element("next").disabled = false);
form.onsubmit = (event) => {
  event.preventDefault();
  if (form.elements.choice.value) answer(Number(form.elements.choice.value));
};
element("code").onfocus = (event) => event.target.select();
window.onstorage = (event) => {
  if (event.key !== storageKey) return;
  restore();
  show();
};
restore();
show();
