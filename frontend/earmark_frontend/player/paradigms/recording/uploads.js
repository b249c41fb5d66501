// Takes that the server has not acknowledged. Too large for the outbox, they wait in IndexedDB.

import { call } from "../../network.js";

/** @typedef {{id: string, token: string, retakes: number, wav: ArrayBuffer}} Take */

const STORE = "takes";

/** @type {Promise<IDBDatabase>} */
const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("earmark");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id" });
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = reject;
});

/**
 * The request's result once it is on the disk, or null where storage is blocked or full.
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} use
 */
async function stored(use) {
  try {
    const change = (await database).transaction(STORE, "readwrite", { durability: "strict" });
    const request = use(change.objectStore(STORE));
    await new Promise((oncomplete, onabort) => Object.assign(change, { oncomplete, onabort }));
    return request.result;
  } catch {
    return null;
  }
}

/** @type {Map<string, Promise<unknown>>} */
const unsent = new Map();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * One at a time, so that a slow line finishes some rather than none.
 * @param {Take} take
 */
function upload({ id, token, retakes, wav }) {
  const body = new Blob([wav], { type: "audio/wav" });
  queue = queue
    .then(() => call("PUT", `listener/takes/${id}?retakes=${retakes}`, token, body))
    // A refusal is final. Either the step has a take already, or it will be asked again.
    .catch((refusal) => {
      console.warn(refusal);
      unsent.delete(id);
    })
    .then(() => stored((store) => store.delete(id)));
  unsent.set(id, queue);
  return { answer: null, upload: queue };
}

// What earlier pages left behind, whichever speaker it belongs to.
const leftovers = stored((store) => store.getAll()).then((takes) => takes?.map(upload));

/**
 * The step's answer, if an earlier page recorded its take.
 * @param {string} id
 */
export async function recordedBefore(id) {
  await leftovers;
  return unsent.has(id) ? { answer: null, upload: unsent.get(id) } : null;
}

/**
 * Returns once the take is safe: in the browser's storage, or else with the server.
 * @param {Take} take
 */
export async function keep(take) {
  const kept = await stored((store) => store.put(take));
  const answer = upload(take);
  if (!kept) await answer.upload;
  return answer;
}
