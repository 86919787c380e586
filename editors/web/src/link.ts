/** A text in the fragment of an address, which a browser sends to no server. */

import { strFromU8, strToU8 } from "fflate";

const LONGEST_TEXT = 2_000_000; // bytes

export async function pack(text: string): Promise<string> {
  const plain = new Blob([text]);
  if (plain.size > LONGEST_TEXT) throw new Error("this text is too long for a link, so save it as a file");
  const packed = await new Response(
    plain.stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  return btoa(strFromU8(new Uint8Array(packed), true))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/** Undefined if the link is cut short or damaged, or holds too much. */
export async function unpack(packed: string): Promise<string | undefined> {
  let size = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > LONGEST_TEXT) output.error();
      else output.enqueue(chunk);
    },
  });
  try {
    const bytes = new Uint8Array(strToU8(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), true));
    const plain = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return await new Response(plain.pipeThrough(limited)).text();
  } catch {
    return undefined;
  }
}
