// A browser keeps a station's unsent entries apart for http:// and https://. They cross in the
// fragment of a link, which is never sent. The originals stay, in case the crossing is given up.

const ENTRY = "splitsight:entry:";
const CARRIED = "splitsight:carried:";
// A volunteer's link stays on plain HTTP. And a made-up link must not choose where a page posts.
const SIGNED_IN_STATION = /^\/races\/\d+\/stations\/\d+\/entries\/$/;

const part = (id) => document.getElementById(id);
const isToCarry = (entry) => !entry.sent && SIGNED_IN_STATION.test(entry.station);

function offer(link) {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(ENTRY));
  const entries = names.map((name) => JSON.parse(localStorage.getItem(name))).filter(isToCarry);
  if (!entries.length) return;
  link.href = `${link.dataset.carry}#${encodeURIComponent(JSON.stringify(entries))}`;
  part("unsent").hidden = false;
}

function accept(link) {
  const offered = JSON.parse(decodeURIComponent(location.hash.slice(1)) || "[]").filter(isToCarry);
  const entries = offered.filter((entry) => !localStorage.getItem(CARRIED + entry.key));
  if (!entries.length) return location.replace(link.href);
  entries.sort((a, b) => a.number - b.number);
  part("bibs").textContent = entries.map((entry) => entry.bib).join(", ");
  link.addEventListener("click", () => {
    for (const entry of entries) {
      localStorage.setItem(ENTRY + entry.key, JSON.stringify(entry));
      localStorage.setItem(CARRIED + entry.key, "true");
    }
  });
}

if (part("leave")) offer(part("leave"));
else accept(part("keep"));
