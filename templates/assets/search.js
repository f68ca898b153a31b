// Site-wide search, and the box that narrows a long list. Both match by substring, as Japanese
// has no spaces between words. Text reaches the page only as text nodes, never as markup.
(() => {
  "use strict";

  const RESULTS_AT_ONCE = 30;
  const MAX_TERMS = 12;
  const [WORD_BONUS, TITLE_BONUS, THEME_BONUS, SENSE_BONUS] = [20, 10, 6, 4];
  const KANA_GAP = "ア".charCodeAt(0) - "あ".charCodeAt(0);

  // Matching

  const fold = (text) => text.normalize("NFKC").toLowerCase();

  // Kana are folded in the query's pattern, which is far cheaper than folding the whole index.
  function characterPattern(character) {
    if ("けケヶゖ".includes(character)) return "[けケヶゖ]";
    const shifted = (by) => String.fromCharCode(character.charCodeAt(0) + by);
    if (/[ぁ-ゖゝゞ]/.test(character)) return `[${character}${shifted(KANA_GAP)}]`;
    if (/[ァ-ヶヽヾ]/.test(character)) return `[${character}${shifted(-KANA_GAP)}]`;
    return character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  }

  function termPattern(term) {
    const pattern = Array.from(term, characterPattern).join("");
    // フィルター is also spelt フィルタ, but カレー is not カレ.
    return new RegExp(term.length > 3 && term.endsWith("ー") ? `${pattern}?` : pattern);
  }

  const termsOf = (query) => fold(query).split(/\s+/).filter(Boolean).slice(0, MAX_TERMS).map(termPattern);

  // Showing

  function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  // The text as nodes, with the terms marked. Folding changes lengths, so offsets are mapped back.
  function marked(text, terms) {
    let folded = "";
    const spans = [];
    for (const { 0: letter, index } of text.matchAll(/.[\p{M}ﾞﾟ]*/gsu)) {
      folded += fold(letter);
      while (spans.length < folded.length) spans.push([index, index + letter.length]);
    }
    const nodes = [];
    let done = 0;
    for (const match of folded.matchAll(new RegExp(terms.map((term) => term.source).join("|"), "g"))) {
      const start = Math.max(done, spans[match.index][0]);
      const end = spans[match.index + match[0].length - 1][1];
      nodes.push(text.slice(done, start), element("mark", {}, text.slice(start, end)));
      done = end;
    }
    return [...nodes, text.slice(done)];
  }

  const results = document.getElementById("results");
  if (!results) return;
  const { root, themes: themesName, searching, one, many, none, failed } = results.dataset;
  const [status, list, more] = ["p", "ol", "button"].map((tag) => results.querySelector(tag));
  const howMany = (count) => [none, one][count] ?? many.replace("{count}", count.toLocaleString("en"));

  function resultItem({ url, title, site, text, place }, terms) {
    const meta = element("p", { className: "meta" }, element("a", { href: place.url }, place.name));
    if (site) meta.append(element("cite", {}, site));
    const heading = element("h3", {}, element("a", { href: url }, ...marked(title, terms)));
    return element("li", {}, heading, meta, element("p", {}, ...marked(text, terms)));
  }

  // The index: see generator/render/search_index.py

  const parts = [];
  const requested = new Set();
  let partCount = 1;

  function entry(url, title, site, text, place, bonus) {
    return { url, title, site, text, place, bonus, head: fold(title), all: fold(`${title}\n${text}\n${site}`) };
  }

  function entriesOf([themeHref, themeTitle, keywords, senses]) {
    const theme = { url: `${root}${themeHref}index.html`, name: themeTitle };
    const allThemes = { url: `${root}themes/index.html`, name: themesName };
    const entries = [entry(theme.url, themeTitle, "", keywords.join(" · "), allThemes, THEME_BONUS)];
    for (const [href, label, words, links] of senses) {
      const sense = { url: `${root}${href}index.html`, name: `${themeTitle} › ${label}` };
      entries.push(entry(sense.url, label, "", words.join(" · "), theme, SENSE_BONUS));
      links.forEach((link, rank) => entries.push(entry(...link, sense, 1 / (rank + 2))));
    }
    return entries;
  }

  window.annaiIndex = (number, count, themes) => {
    partCount = count;
    parts[number] = themes.flatMap(entriesOf);
    search();
  };

  function loadIndex() {
    for (let number = 0; number < partCount; number++) {
      if (requested.has(number)) continue;
      requested.add(number);
      const onerror = () => {
        requested.delete(number);
        status.textContent = failed;
      };
      document.head.append(element("script", { src: `${root}search/${number}.js`, onerror }));
    }
  }

  // Searching

  function find(terms) {
    // "art" is likelier to be meant in "artist" than in "start".
    const words = terms.filter((term) => /^[a-z]/.test(term.source)).map((term) => new RegExp(`\\b${term.source}`));
    const share = (patterns, text) => patterns.filter((pattern) => pattern.test(text)).length / terms.length;
    const best = new Map(); // a page that several themes list is shown once
    for (const part of parts.filter(Boolean)) {
      for (const item of part) {
        if (best.has(item.url) || !terms.every((term) => term.test(item.all))) continue;
        const score = WORD_BONUS * share(words, item.all) + TITLE_BONUS * share(terms, item.head) + item.bonus;
        best.set(item.url, { item, score });
      }
    }
    return [...best.values()].sort((a, b) => b.score - a.score).map(({ item }) => item);
  }

  const input = document.getElementById("search");

  function search() {
    const terms = termsOf(input.value);
    results.hidden = !terms.length;
    document.getElementById("page").hidden = !results.hidden;
    list.replaceChildren();
    if (results.hidden) return;
    loadIndex();
    const found = find(terms);
    status.textContent = parts.filter(Boolean).length < partCount ? searching : howMany(found.length);
    more.onclick = () => {
      const next = found.splice(0, RESULTS_AT_ONCE);
      list.append(...next.map((item) => resultItem(item, terms)));
      more.hidden = !found.length;
    };
    more.onclick();
  }

  function changeQuery() {
    search();
    scrollTo(0, 0);
    // The address keeps the query, so that Back returns to the results.
    const query = results.hidden ? "" : `?q=${encodeURIComponent(input.value)}`;
    history.replaceState(null, "", location.pathname + query);
  }

  if (input) {
    input.addEventListener("input", changeQuery);
    input.form.addEventListener("submit", (event) => event.preventDefault());
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
      event.preventDefault();
      input.focus();
    });
    input.value ||= new URLSearchParams(location.search).get("q") ?? "";
    search();
  }

  // Narrowing a sense's list

  const narrow = document.getElementById("narrow");
  narrow?.addEventListener("input", () => {
    const terms = termsOf(narrow.value);
    const items = [...document.querySelectorAll(".group .links > li")];
    for (const item of items) {
      const text = fold(item.textContent);
      item.hidden = !terms.every((term) => term.test(text));
    }
    const count = items.filter((item) => !item.hidden).length;
    document.getElementById("narrowed").textContent = terms.length ? howMany(count) : "";
  });
})();
