// Takes a dropped or chosen zip, folder or files, and sends them with progress.

import { tar } from "./tar.js";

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
  /** @type {[string, File][]} */
  let chosen = [];

  /** @param {string} problem */
  const refuse = (problem) => {
    [alert.textContent, alert.hidden, bar.hidden, form.inert] = [problem, !problem, true, false];
    if (problem) alert.scrollIntoView({ block: "center" });
  };

  /** @param {[string, File][]} files */
  const choose = (files) => {
    const bytes = files.reduce((total, [, file]) => total + file.size, 0);
    const fits = bytes <= Number(zone.dataset.mostBytes);
    const what = files.length === 1 ? files[0][0] : `${files.length.toLocaleString("en")} files`;
    chosen = fits ? files : [];
    status.textContent = `${what}, ${Math.max(0.1, bytes / 1e6).toFixed(1)} MB`;
    refuse(fits ? "" : "That is over the limit. Leave out what the study does not play.");
  };

  zone.addEventListener("change", ({ target }) => {
    const files = [.../** @type {FileList} */ (/** @type {HTMLInputElement} */ (target).files)];
    choose(files.map((file) => [file.webkitRelativePath || file.name, file]));
  });
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const entries = [...(event.dataTransfer?.items ?? [])].map((item) => item.webkitGetAsEntry());
    choose((await Promise.all(entries.filter((entry) => entry !== null).map(filesIn))).flat());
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
      if (request.status !== 200) return refuse(`The server refused it (${request.status}).`);
      if (request.responseURL !== location.href) return location.assign(request.responseURL);
      refuse(request.response.querySelector("main > .error")?.textContent ?? "It was refused.");
    };
    request.send(packed(form, chosen));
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
