// Keeps nothing beyond the life of the frame.

function memory() {
  const kept = new Map();
  return {
    get: kept.get.bind(kept),
    set: kept.set.bind(kept),
    remove: kept.delete.bind(kept),
    /** @param {string} start */
    keys: (start) => [...kept.keys()].filter((key) => key.startsWith(start)),
  };
}

export const browserMemory = memory();
export const tabMemory = memory();
