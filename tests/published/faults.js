// Everything that is wrong with the open page, as a list of lines. It unfolds the page first.
async () => {
  const all = (selector) => [...document.querySelectorAll(`article.bd-article ${selector}`)];
  const root = document.documentElement;
  const loaded = async (video) => {
    video.pause(); // a looping clip is not ready while it rewinds, and says nothing when it is
    for (let tries = 0; tries < 300 && video.readyState < 2 && !video.error; tries++) {
      await new Promise((done) => setTimeout(done, 100));
    }
  };
  const still = "* { transition: none !important; scroll-behavior: auto !important }";
  document.head.append(Object.assign(document.createElement("style"), { textContent: still }));
  all("details").forEach((e) => (e.open = true));
  all(".toggle-hidden").forEach((e) => e.classList.remove("toggle-hidden"));
  await window.MathJax?.startup?.promise;
  await Promise.all(all("video").map(loaded));
  for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);

  const sticksOut = (e, box) => {
    const [inner, outer] = [e.getBoundingClientRect(), box.getBoundingClientRect()];
    const right = Math.min(outer.right, root.clientWidth);
    return inner.width > 0 && (inner.left < outer.left - 1 || inner.right > right + 1);
  };

  // Contrast as WCAG 2 defines it. A canvas lays each background over its parents'.
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (canvas.fillStyle of ["white", ...colours]) canvas.fillRect(0, 0, 1, 1);
    const linear = (v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => linear(v / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (e) => (e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : []);
  const contrast = (e) => {
    const both = [luminance(behind(e)), luminance([...behind(e), getComputedStyle(e).color])];
    return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
  };
  const faint = (theme) => {
    root.dataset.theme = theme;
    const texts = ":is(figcaption, .caption-text, .results-title, .results :is(td, th), .slider label, .quiz :is(summary, p))";
    return all(texts).filter((e) => contrast(e) < 4.5);
  };

  const faults = {
    "broken image": all("img").filter((e) => !e.naturalWidth),
    "no alt text": all("img").filter((e) => !e.alt || /\.(png|jpe?g)$/.test(e.alt)),
    "no caption": all(".cell_output img").filter((e) => !e.closest("figure")),
    "hidden image shown": all("img[hidden]").filter((e) => e.offsetHeight),
    "broken clip": all("video").filter((e) => e.readyState < 2 || !e.videoWidth || !e.ariaLabel),
    "low clip": all("video").filter((e) => e.offsetHeight < 120),
    "raw equation": all(".math").filter((e) => !e.querySelector("mjx-container")),
    "bad equation": all(":is(mjx-merror, [data-mjx-error])"),
    "cut equation": all("mjx-math").filter((e) => sticksOut(e, e.closest("div"))),
    "cut output": all(".cell_output pre").filter((e) => e.scrollWidth > e.clientWidth + 1 || sticksOut(e, root)),
    "cut question": all(".quiz :is(summary, p)").filter((e) => sticksOut(e, root)),
    "score far from its name": all("tbody tr > *").filter((e) =>
      sticksOut(e, e.closest("table").parentElement)),
    "faint caption, dark": faint("dark"),
    "faint caption, light": faint("light"),
    "no such code": all("code.xref").filter((e) => !e.closest("a, dl.py")),
    "warning": all(":is(.stderr, .traceback, .problematic)"),
  };
  const report = Object.entries(faults).flatMap(([fault, found]) =>
    found.map((e) => `${fault}: ${e.textContent.slice(0, 60)} ${e.outerHTML.slice(0, 120)}`));
  return root.scrollWidth > root.clientWidth ? [...report, "wider than a phone"] : report;
}
