// Scenes and the server's answers: the length of a JSON text, that text, and binary data.

export type Bytes = Uint8Array<ArrayBuffer>;
export type Packet<Head> = Head & { data: Bytes };

export function unpack<Head>(bytes: Bytes): Packet<Head> {
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return { ...(JSON.parse(new TextDecoder().decode(bytes.subarray(4, end))) as Head), data: bytes.subarray(end) };
}

// An offset into the data and a size, in bytes.
export type Span = [number, number];

export function floats(data: Bytes, [offset, size]: Span = [0, data.length]): Float32Array {
  return new Float32Array(data.buffer, data.byteOffset + offset, size / 4);
}

export function words(data: Bytes, [offset, size]: Span = [0, data.length]): Uint32Array {
  return new Uint32Array(data.buffer, data.byteOffset + offset, size / 4);
}
