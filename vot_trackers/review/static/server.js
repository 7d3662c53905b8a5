// Requests to the server. Addresses are relative, so each carries the token.

const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, float32: Float32Array, float64: Float64Array };
const GONE = "vot-trackers no longer answers. All earlier changes are saved; start it again, and open its new address";

async function request(address, options) {
  const response = await fetch(address, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(GONE);
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? `the server answered ${response.status} ${response.statusText}`);
}

export const get = async (address) => (await request(address)).json();

export async function post(address, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(address, options)).json();
}

/** A frame's `values`, with its `type`, `channels`, `time`, and whether it is in `celsius`. */
export async function getFrame(number) {
  const response = await request(`frames/${number}`);
  const about = JSON.parse(response.headers.get("X-Frame"));
  return { ...about, number, values: new ARRAYS[about.type](await response.arrayBuffer()) };
}
