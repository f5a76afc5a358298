export const posting = (body, signal) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(body),
  signal,
});

export function authorisation(token = sessionStorage.getItem("token")) {
  return token ? { Authorization: `Bearer ${token}` } : {};
}

// A refusal becomes an error with the service's message and its `status`.
export async function fetchJson(url, request) {
  const response = await fetch(url, request).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  const message = body?.error?.message ?? `The service replied with ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}
