// Joins files into one tar without reading them, so that a folder of any size is a single upload.

const BLOCK = 512;
const encoder = new TextEncoder();

/** @param {number} size */
const padding = (size) => new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);

/**
 * @param {number} size
 * @param {"0" | "x"} kind A file, or the extended header of the next one.
 */
function header(size, kind) {
  const block = new Uint8Array(BLOCK);
  /**
   * @param {number} offset
   * @param {string} text
   */
  const put = (offset, text) => block.set(encoder.encode(text), offset);
  put(0, "file");
  put(124, size.toString(8).padStart(12, "0"));
  put(148, " ".repeat(8));
  put(156, kind);
  put(257, "ustar\u000000");
  const sum = block.reduce((total, byte) => total + byte);
  put(148, `${sum.toString(8).padStart(6, "0")}\0`);
  return block;
}

/**
 * A record that gives a path of any length. It starts with its own length, digits included.
 * @param {string} path
 */
function pathRecord(path) {
  const text = ` path=${path}\n`;
  const size = encoder.encode(text).length;
  return encoder.encode(`${size + String(size + String(size).length).length}${text}`);
}

/** @param {[string, File][]} files Each with its path. */
export function tar(files) {
  const pieces = files.flatMap(([path, file]) => {
    const record = pathRecord(path);
    const named = [header(record.length, "x"), record, padding(record.length)];
    return [...named, header(file.size, "0"), file, padding(file.size)];
  });
  return new Blob([...pieces, new Uint8Array(2 * BLOCK)]);
}
