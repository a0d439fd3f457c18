const BASE_DELAY = 100;
const MAX_DELAY = 2000;

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function backoff(attempt) {
  return Math.min(BASE_DELAY * 2 ** attempt, MAX_DELAY);
}

export function isRetryable(status) {
  return status === 429 || status >= 500;
}

export async function retry(task, { attempts = 3, sleep = wait } = {}) {
  let lastError;
  for (let attempt = 0; attempt < attempts; attempt++) {
    if (attempt > 0) await sleep(backoff(attempt - 1));
    try {
      return await task();
    } catch (error) {
      if (!isRetryable(error.status)) throw error;
      lastError = error;
    }
  }
  throw lastError;
}
