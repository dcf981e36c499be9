// The gateway's API, called with the operator's token.

export const token = {
  get: () => sessionStorage.getItem("token") ?? "",
  set: (value) => sessionStorage.setItem("token", value.trim()),
  forget: () => sessionStorage.removeItem("token"),
};

export class SignedOut extends Error {}

// A request that hangs must not leave an old status on show.
const timeoutMs = 15_000;

async function call(path, options) {
  const headers = { Authorization: `Bearer ${token.get()}` };
  const response = await fetch(`api/${path}`, { headers, signal: AbortSignal.timeout(timeoutMs), ...options });
  if (response.status === 401) throw new SignedOut("That is not an operator's token.");
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const get = async (path) => (await call(path)).json();

export const picture = async (path) => (await call(path)).blob();

/** Sends an order. The page hears of it as an "ordered" event, whose detail is the error, if any. */
export async function post(path, order = {}) {
  let error = null;
  try {
    await call(path, { method: "POST", body: JSON.stringify(order) });
  } catch (caught) {
    error = caught;
  }
  dispatchEvent(new CustomEvent("ordered", { detail: error }));
}
