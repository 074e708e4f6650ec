// Runs before a page's own scripts, and patches the well-known tells of headless Chromium.
//
// A patch is a tell of its own, so each applies only where the browser gives itself away. A full
// Chromium needs the first at most; the rest are for the cut-down headless shell.
// It solves no challenge. The user agent is the browser context's to set, as it is a header too.
(() => {
  // A proxy of the built-in keeps its name and length, and still prints as native code.
  function overrideGetter(holder, name, change) {
    const descriptor = Object.getOwnPropertyDescriptor(holder, name);
    if (!descriptor?.get) return;
    const get = new Proxy(descriptor.get, {
      apply: (original, self) => change(Reflect.apply(original, self, [])),
    });
    Object.defineProperty(holder, name, { ...descriptor, get });
  }

  function imitation(type, fields) {
    const entries = Object.entries(fields).map(([name, value]) => [name, { value }]);
    return Object.create(type.prototype, Object.fromEntries(entries));
  }

  function imitationList(type, items, key, fields = {}) {
    const list = imitation(type, {
      ...fields,
      ...Object.fromEntries(items.map((item) => [item[key], item])),
      length: items.length,
      item: (index) => items[index] ?? null,
      namedItem: (name) => items.find((item) => item[key] === name) ?? null,
    });
    return Object.assign(list, items);
  }

  if (navigator.webdriver) overrideGetter(Navigator.prototype, "webdriver", () => false);

  // `chrome.runtime` stays out: an ordinary page doesn't have it.
  window.chrome ??= {
    loadTimes: () => ({}),
    csi: () => ({ startE: Math.round(performance.timeOrigin), pageT: performance.now() }),
    app: { isInstalled: false },
  };

  if (navigator.plugins.length === 0) {
    // The HTML standard fixes these lists for every browser that shows PDFs.
    const description = "Portable Document Format";
    const types = ["application/pdf", "text/pdf"].map((type) =>
      imitation(MimeType, { type, suffixes: "pdf", description }),
    );
    const viewers = [
      "PDF Viewer",
      "Chrome PDF Viewer",
      "Chromium PDF Viewer",
      "Microsoft Edge PDF Viewer",
      "WebKit built-in PDF",
    ].map((name) =>
      imitationList(Plugin, types, "type", { name, description, filename: "internal-pdf-viewer" }),
    );
    for (const type of types) Object.defineProperty(type, "enabledPlugin", { value: viewers[0] });
    const plugins = imitationList(PluginArray, viewers, "name", { refresh: () => {} });
    const mimeTypes = imitationList(MimeTypeArray, types, "type");
    overrideGetter(Navigator.prototype, "plugins", () => plugins);
    overrideGetter(Navigator.prototype, "mimeTypes", () => mimeTypes);
    overrideGetter(Navigator.prototype, "pdfViewerEnabled", () => true);
  }

  // The shell says "denied" here and "prompt" through the Permissions API. On an insecure page
  // "denied" is right.
  if (isSecureContext && window.Notification?.permission === "denied") {
    overrideGetter(Notification, "permission", () => "default");
    const state = Object.getOwnPropertyDescriptor(PermissionStatus.prototype, "state");
    const get = new Proxy(state.get, {
      apply: (original, self) =>
        self.name === "notifications" ? "prompt" : Reflect.apply(original, self, []),
    });
    Object.defineProperty(PermissionStatus.prototype, "state", { ...state, get });
  }
})();
