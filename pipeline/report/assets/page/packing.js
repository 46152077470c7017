// Reading back what report/explorer/packing.py has packed.

/** A Response with the bytes of a text that is gzipped and in base64. */
export function decompress(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** `size` whole numbers, from their planes of bytes. */
export async function unpackPlanes(text, size) {
  const bytes = new Uint8Array(await decompress(text).arrayBuffer());
  if (bytes.length === size) return bytes;
  const numbers = new Uint32Array(size);
  for (let at = 0; at < bytes.length; at++) numbers[at % size] |= bytes[at] << (8 * Math.floor(at / size));
  return numbers;
}
