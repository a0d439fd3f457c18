export class Cache {
  constructor({ capacity = 100, ttl = 60000, now = Date.now } = {}) {
    if (capacity < 1) throw new RangeError("capacity must be at least 1");
    this.capacity = capacity;
    this.ttl = ttl;
    this.now = now;
    this.entries = new Map();
    this.hits = 0;
    this.misses = 0;
  }

  get(key) {
    const entry = this.entries.get(key);
    if (!entry || this.now() >= entry.expires) {
      this.entries.delete(key);
      this.misses += 1;
      return undefined;
    }
    // Move the entry to the recently used end.
    this.entries.delete(key);
    this.entries.set(key, entry);
    this.hits += 1;
    return entry.value;
  }

  set(key, value) {
    this.entries.delete(key);
    this.entries.set(key, { value, expires: this.now() + this.ttl });
    if (this.entries.size > this.capacity) {
      this.entries.delete(this.entries.keys().next().value);
    }
  }

  keys() {
    return [...this.entries.keys()];
  }

  stats() {
    return { size: this.entries.size, hits: this.hits, misses: this.misses };
  }
}
