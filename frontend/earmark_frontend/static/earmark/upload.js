// Takes a dropped or chosen zip, folder or files, and sends them with progress.

import { tar } from "./tar.js";

const TOO_LARGE = "The server does not take so much at once. Upload the clips in smaller batches.";
const MOST_NAMED = 4;

/**
 * @param {string[]} paths
 * @param {number} bytes
 */
function summary(paths, bytes) {
  const tops = [...new Set(paths.map((path) => path.split("/")[0]))];
  const more = tops.length > MOST_NAMED ? ` and ${tops.length - MOST_NAMED} more` : "";
  const files = paths.length === 1 ? "1 file" : `${paths.length.toLocaleString("en")} files`;
  const size = `${Math.max(0.1, bytes / 1e6).toFixed(1)} MB`;
  return `${files}, ${size}: ${tops.slice(0, MOST_NAMED).join(", ")}${more}`;
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<[string, File][]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const found = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((resolve, reject) => found.file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    // A folder is read a batch at a time.
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return files.flat();
    files.push(...(await Promise.all(batch.map(filesIn))));
  }
}

/**
 * @param {HTMLElement} zone
 * @param {HTMLFormElement} form
 */
function takeUploads(zone, form) {
  const status = /** @type {HTMLElement} */ (zone.querySelector("[role=status]"));
  const alert = /** @type {HTMLElement} */ (zone.querySelector("[role=alert]"));
  const bar = /** @type {HTMLProgressElement} */ (zone.querySelector("progress"));
  const again = /** @type {HTMLButtonElement} */ (zone.querySelector("button"));
  const againRow = /** @type {HTMLElement} */ (again.parentElement);
  const hint = status.textContent;
  /** @type {Map<string, File>} */
  let chosen = new Map();

  /** @param {string} problem */
  const refuse = (problem) => {
    [alert.textContent, alert.hidden, bar.hidden, form.inert] = [problem, !problem, true, false];
    if (problem) alert.scrollIntoView({ block: "center" });
  };

  /**
   * Adds to what was chosen before, since audio and its spreadsheet often lie apart.
   * @param {[string, File][]} files
   */
  const choose = (files) => {
    const all = new Map([...chosen, ...files]);
    const bytes = [...all.values()].reduce((total, file) => total + file.size, 0);
    if (bytes > Number(zone.dataset.mostBytes)) {
      return refuse("That is over the limit. Leave out what the study does not play.");
    }
    chosen = all;
    status.textContent = chosen.size ? summary([...chosen.keys()], bytes) : hint;
    againRow.hidden = !chosen.size;
    refuse("");
  };

  again.addEventListener("click", () => {
    chosen = new Map();
    for (const input of zone.querySelectorAll("input")) input.value = "";
    choose([]);
  });
  zone.addEventListener("change", ({ target }) => {
    const files = [.../** @type {FileList} */ (/** @type {HTMLInputElement} */ (target).files)];
    choose(files.map((file) => [file.webkitRelativePath || file.name, file]));
  });
  // Anywhere on the page, or a near miss would have the browser leave it to play the file.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.remove("over");
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    try {
      choose((await Promise.all(entries.filter((entry) => entry !== null).map(filesIn))).flat());
      zone.scrollIntoView({ block: "nearest" });
    } catch {
      refuse("The browser could not read those files. Try choosing them with the buttons.");
    }
  });

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const request = new XMLHttpRequest();
    request.open("POST", location.href);
    request.responseType = "document";
    request.upload.onprogress = ({ loaded, total }) => {
      bar.value = loaded / total;
    };
    request.onerror = () => refuse("The upload was cut off. Check the connection, and try again.");
    request.onload = () => {
      if (request.status === 413) return refuse(TOO_LARGE);
      if (request.status !== 200) return refuse("The upload did not go through. Try again.");
      if (request.responseURL !== location.href) return location.assign(request.responseURL);
      const reason = request.response.querySelector("main > .error")?.textContent ?? "";
      // An archive that is refused by name must not go along with its replacement.
      chosen = new Map([...chosen].filter(([path]) => !reason.startsWith(`${path}: `)));
      choose([]);
      refuse(reason || "The upload did not go through. Try again.");
    };
    request.send(packed(form, [...chosen]));
    [alert.hidden, bar.hidden, form.inert] = [true, false, true];
    bar.scrollIntoView({ block: "center" });
  });
}

/**
 * The form's fields, with archives as they are and all other files in one more.
 * @param {HTMLFormElement} form
 * @param {[string, File][]} files
 */
function packed(form, files) {
  const body = new FormData(form);
  body.delete("files");
  /** @param {[string, File]} entry */
  const isArchive = ([path]) => /^[^/]*\.(zip|tar)$/i.test(path);
  for (const [, file] of files.filter(isArchive)) body.append("files", file);
  const loose = files.filter((entry) => !isArchive(entry));
  const folder = loose[0]?.[0].match(/^([^/]+)\//)?.[1];
  if (loose.length) body.append("files", tar(loose), `${folder ?? "files"}.tar`);
  return body;
}

const zone = document.querySelector(".drop");
const form = zone?.closest("form");
if (zone instanceof HTMLElement && form) takeUploads(zone, form);
