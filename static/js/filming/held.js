// Footage that the server does not have yet. It outlasts a reload, and a new link to the same place.

const STORE = "pieces";

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export async function heldAt(place) {
  const opening = indexedDB.open(`splitsight-footage-${place}`);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id", autoIncrement: true });
  const database = await done(opening);
  const read = () => database.transaction(STORE).objectStore(STORE);
  // A full phone aborts the transaction, after the request itself has succeeded.
  const write = (change) =>
    new Promise((resolve, reject) => {
      const transaction = database.transaction(STORE, "readwrite");
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
      change(transaction.objectStore(STORE));
    });
  return {
    add: (piece) => write((store) => store.add(piece)),
    remove: (piece) => write((store) => store.delete(piece.id)),
    oldest: async () => (await done(read().getAll(null, 1)))[0],
    count: () => done(read().count()),
  };
}
