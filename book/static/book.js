// What the pages need and CSS cannot do. book.css has the classes that are set here.
(() => {
  const LEAST_CLIP_HEIGHT = 140;
  const all = (selector) => document.querySelectorAll(`article.bd-article ${selector}`);

  /** Call `fit` now, and whenever the width of `box` changes, as when it is unfolded. */
  function onWidth(box, fit) {
    let width;
    new ResizeObserver(() => {
      if (box.clientWidth !== width) requestAnimationFrame(fit);
      width = box.clientWidth;
    }).observe(box);
  }

  /** An equation that is cut off can look whole, so one that is too wide shrinks. */
  function fitEquation(math) {
    const box = math.closest("mjx-container[display], p, li, div");
    onWidth(box, () => {
      math.style.fontSize = "";
      const scale = box.clientWidth / math.getBoundingClientRect().width;
      if (scale > 0 && scale < 1) math.style.fontSize = `${98 * scale}%`;
    });
  }

  /** A table that is too wide becomes a list of its rows, with a heading on each cell. */
  function fitTable(table) {
    const headings = [];
    for (const row of table.tHead.rows) {
      const texts = [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell.textContent));
      texts.forEach((text, k) => (headings[k] = `${headings[k] ?? ""} ${text}`.trim()));
    }
    for (const row of table.querySelectorAll("tbody tr")) {
      [...row.cells].forEach((cell, k) => (cell.dataset.heading = headings[k] ?? ""));
    }
    const box = table.parentElement;
    onWidth(box, () => {
      table.classList.remove("stacked");
      table.classList.toggle("stacked", table.scrollWidth > box.clientWidth + 1);
    });
  }

  /** A clip of several panels stays tall enough to follow, and scrolls sideways instead. */
  function fitClip(video) {
    const strip = Object.assign(document.createElement("div"), { className: "strip" });
    video.replaceWith(strip);
    strip.append(video);
    const fit = () => {
      const least = (LEAST_CLIP_HEIGHT * video.videoWidth) / video.videoHeight || 0;
      video.style.minWidth = `${least}px`;
      strip.parentElement.classList.toggle("scrolls", least > strip.clientWidth + 1);
    };
    video.addEventListener("loadedmetadata", fit);
    onWidth(strip, fit);
  }

  /** A figure opens at its full size, and closes at the next tap or on Escape. */
  function openOnTap(image) {
    const open = () => {
      const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
      const close = Object.assign(document.createElement("button"), { textContent: "Close" });
      dialog.append(close, Object.assign(new Image(), { src: image.src, alt: image.alt }));
      dialog.onclick = () => dialog.close();
      dialog.onclose = () => dialog.remove();
      document.body.append(dialog);
      dialog.showModal();
    };
    image.tabIndex = 0;
    image.addEventListener("click", open);
    image.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or the same key would press Close
      open();
    });
  }

  /** The theme puts the sidebar where it last was, which need not show the page that is open. */
  function showInSidebar(link) {
    const sidebar = link.closest(".bd-sidebar");
    const [inner, outer] = [link.getBoundingClientRect(), sidebar.getBoundingClientRect()];
    if (inner.top < Math.max(outer.top, 0) || inner.bottom > Math.min(outer.bottom, innerHeight)) {
      sidebar.scrollTop += inner.top - outer.top - sidebar.clientHeight / 3;
    }
  }

  addEventListener("DOMContentLoaded", () => {
    all("table:has(> thead)").forEach(fitTable);
    all("figure.clip video").forEach(fitClip);
    all("img:not(a img)").forEach(openOnTap);
  });
  addEventListener("load", async () => {
    document.querySelectorAll(".bd-sidebar a.current").forEach(showInSidebar);
    await window.MathJax?.startup?.promise;
    all("mjx-math").forEach(fitEquation);
  });
})();
