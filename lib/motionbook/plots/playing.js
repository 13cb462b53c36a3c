"use strict";

function play(video, second) {
  if (!video) return;
  video.scrollIntoView({ block: "nearest" });
  video.currentTime = Math.max(second, 0);
  video.play().catch(() => {}); // a later click may have paused it already
}

// A timeline's segment plays its clip, and a bar of the evidence plays its moment.
document.addEventListener("click", ({ target }) => {
  const segment = target.closest("[data-plays]");
  const moment = target.closest("[data-seek]");
  if (segment) play(document.getElementById(segment.dataset.plays).closest("figure").querySelector("video"), 0);
  if (moment) play(moment.closest("figure").querySelector("video"), Number(moment.dataset.seek));
});

// A phone decodes few clips at once, so only those of one mistake play together.
document.addEventListener("play", ({ target }) => {
  for (const video of document.querySelectorAll("video")) {
    if (video !== target && !target.closest(".mistake")?.contains(video)) video.pause();
  }
}, true);

// As motionbook.support.sheets does, so that no spreadsheet takes a label for a formula.
function cell(text) {
  const guarded = text.replace(/(^|[;\t\r\n])(?=['"]*[=+\-@\t\r])/g, "$1'");
  return `"${guarded.replaceAll('"', '""')}"`;
}

// Each box holds its row up to the label, which comes last. A stretch that is ticked again is renamed.
document.querySelector("form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const { label, earlier, said } = form.elements;
  const ticked = [...document.querySelectorAll("[data-row]:checked")].map((box) => box.dataset.row);
  const text = earlier.files.length ? await earlier.files[0].text() : form.dataset.header;
  const [header, ...rows] = text.trimEnd().split(/\r?\n/);
  if (!ticked.length || !label.value.trim()) {
    said.value = "Tick some clips, and give them a label.";
  } else if (header.replaceAll('"', "") !== form.dataset.header) {
    said.value = `Nothing was saved: that file's columns are not ${form.dataset.header}.`;
  } else {
    const kept = rows.filter((row) => !ticked.some((start) => row.startsWith(start)));
    const lines = [header, ...kept, ...ticked.map((start) => start + cell(label.value.trim()))];
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
    link.download = "labels.csv";
    link.click();
    said.value = `Saved labels.csv, with ${lines.length - 1} in all.`;
  }
});
