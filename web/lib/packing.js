/** Long text in a short URL: deflated, then in base64url. */

const MOST_UNPACKED_BYTES = 16 << 20;

/** @param {string} text */
export async function pack(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  const data = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {string} packed */
export async function unpack(packed) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_UNPACKED_BYTES) output.error();
      else output.enqueue(chunk);
    },
  });
  try {
    const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
    const data = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
    const stream = data.stream().pipeThrough(new DecompressionStream("deflate-raw"));
    return await new Response(stream.pipeThrough(limit)).text();
  } catch {
    throw new Error("The text in this link is damaged. Was the link cut short?");
  }
}
